#pragma once

#include <functional>

#include "gemflash/core/archive.hh"

namespace gemflash
{

/** Raise this when any visit() changes, and keep the old versions loading. */
constexpr uint32_t ImageVersion = 1;

/** Writes beside `path` and renames, so a failure leaves the old file. */
void saveImage(const std::string &path,
               const std::function<void(Archive &)> &visit);

/** Checks version, length and checksum before `visit` sees a byte. */
void loadImage(const std::string &path,
               const std::function<void(Archive &)> &visit);

} // namespace gemflash
