// A checkpoint holds what a drive image does, and all else that a drained
// drive remembers: buffers, caches, half-emptied victims and timers.

#include "gemflash/controller/controller.hh"

namespace gemflash
{

void
Controller::hold(bool held)
{
    ftl->hold(held);
    buffer.hold(held);
    ftl->dispatch();
}

bool
Controller::quiet() const
{
    return ftl->quiet() &&
           std::all_of(path.all().begin(), path.all().end(),
                       [](const Channel *one) { return one->quiet(); });
}

void
Controller::visitCheckpoint(Archive &archive, const std::string &file)
{
    Shape shape = imageShape();
    shape.insert(
        shape.end(),
        {{"buffer.size", sizeText(settings.buffer_size)},
         {"buffer.policy", settings.buffer_policy},
         {"buffer.read_cache", sizeText(settings.read_cache)},
         {"ftl.map_cache",
          layout.entriesPerMapUnit ? sizeText(ftlSettings.map_cache) : "none"},
         {"verify", verify ? "true" : "false"}});
    visitShape(archive, shape, file, "checkpoint");
    for (Channel *channel : path.all()) {
        channel->visitCheckpoint(archive);
    }
    ftl->visitCheckpoint(archive);
    archive(buffer, cache, streamAt, aheadTo, hardware.fabric, hardware.ecc);
    requests.visitOrder(archive);
    archive.section(flashStages ? "flash stages" : "", [this](Archive &part) {
        if (flashStages) {
            part(*flashStages);
        }
    });
}

} // namespace gemflash
