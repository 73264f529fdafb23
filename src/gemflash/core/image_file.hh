#pragma once

#include <functional>

#include "gemflash/core/archive.hh"

namespace gemflash
{

constexpr uint32_t ImageVersion = 1;

/** A kind of file that holds an archive. */
struct ImageFormat
{
    /** At most 19 characters, with which the file starts. */
    const char *magic;
    /** Raise it when any visit() changes, and keep old versions loading. */
    uint32_t version;
    /** These three are for messages. */
    const char *name;
    const char *shortName;
    const char *origin;
};

constexpr ImageFormat DriveImage{"gemflash drive\n", ImageVersion,
                                 "drive image", "image",
                                 "--save-image makes one"};
constexpr ImageFormat DriveCheckpoint{"gemflash state\n", 1,
                                      "drive checkpoint", "checkpoint",
                                      "gem5 writes one for each drive"};

/** Writes beside `path` and renames, so a failure leaves the old file. */
void saveImage(const std::string &path,
               const std::function<void(Archive &)> &visit,
               const ImageFormat &kind = DriveImage);

/** Checks version, length and checksum before `visit` sees a byte. */
void loadImage(const std::string &path,
               const std::function<void(Archive &)> &visit,
               const ImageFormat &kind = DriveImage);

} // namespace gemflash
