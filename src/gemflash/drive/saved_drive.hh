#pragma once

#include "gemflash/controller/plan.hh"

namespace gemflash
{

/**
 * Saves and loads a drive's flash and controller. An image holds the map and
 * every block's state. A checkpoint holds all else that a drained drive
 * remembers too: buffers, caches, half-emptied victims and timers.
 *
 * Loading throws InputError if the file was saved with other settings than it
 * can be used with.
 */
class SavedDrive
{
  public:
    SavedDrive(const ControllerPlan &planned, FlashPath &flash,
               Controller &built)
        : plan(planned), path(flash), controller(built)
    {}

    /**
     * Gives `settings` the striping of the checkpoint or image that `options`
     * names, if it is a sound file and the drive has other stripes.
     */
    static void adoptStriping(const StartOptions &options, uint32_t dies,
                              FtlSettings &settings);
    /** It comes first in both kinds of file. */
    void visitStriping(Archive &archive, const std::string &file,
                       const char *kind) const;

    void loadImageFrom(const std::string &file) const;
    /** Only while the controller is not busy. */
    void saveImageTo(const std::string &file) const;
    void visitCheckpoint(Archive &archive, const std::string &file,
                         bool verify) const;

  private:
    SavedSettings imageSettings() const;
    void visitImage(Archive &archive, const std::string &file) const;

    const ControllerPlan &plan;
    FlashPath &path;
    Controller &controller;
};

} // namespace gemflash
