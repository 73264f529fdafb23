#pragma once

#include "gemflash/core/image_file.hh"
#include "gemflash/gem5/glue.hh"
#include "sim/serialize.hh"

/** A SimObject's archive, as a file beside a checkpoint's m5.cpt. */
namespace gem5::flash
{

using Visit = std::function<void(gemflash::Archive &)>;

inline void
saveState(const Named &owner, CheckpointOut &cp,
          const gemflash::ImageFormat &format, const Visit &visit)
{
    const std::string file = owner.name() + ".state";
    SERIALIZE_SCALAR(file);
    guarded(owner, [&] {
        gemflash::saveImage(CheckpointIn::dir() + file, visit, format);
    });
}

inline void
restoreState(const Named &owner, CheckpointIn &cp,
             const gemflash::ImageFormat &format, const Visit &visit)
{
    std::string file;
    UNSERIALIZE_SCALAR(file);
    guarded(owner, [&] {
        gemflash::loadImage(cp.getCptDir() + "/" + file, visit, format);
    });
}

} // namespace gem5::flash
