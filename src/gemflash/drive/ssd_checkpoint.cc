// Draining, and saving and restoring a drained drive.

#include <utility>

#include "gemflash/core/image_file.hh"
#include "gemflash/drive/ssd.hh"

namespace gemflash
{

void
Ssd::drain()
{
    draining = true;
    controller->hold(outstanding() == 0);
}

bool
Ssd::drained() const
{
    return outstanding() == 0 && controller->quiet();
}

void
Ssd::resume()
{
    if (std::exchange(draining, false)) {
        controller->hold(false);
    }
}

void
Ssd::visitCheckpoint(Archive &archive, const std::string &file)
{
    Time taken = now();
    archive(taken);
    if (taken != now()) {
        throw InputError(format("%s: the checkpoint was taken at %lu ps, but "
                                "the clock is at %lu; restore it with the "
                                "rest of its checkpoint",
                                file.c_str(), taken, now()));
    }
    controller->visitCheckpoint(archive, file);
    archive(link);
    if (oracle) {
        archive(*oracle);
    }
}

void
Ssd::saveCheckpoint(const std::string &file)
{
    GEMFLASH_CHECK(draining && drained());
    saveImage(
        file, [&](Archive &archive) { visitCheckpoint(archive, file); },
        DriveCheckpoint);
}

void
Ssd::restoreCheckpoint(const std::string &file)
{
    drain();
    GEMFLASH_CHECK(drained());
    loadImage(
        file, [&](Archive &archive) { visitCheckpoint(archive, file); },
        DriveCheckpoint);
}

} // namespace gemflash
