#include "gemflash/front/nvme/controller.hh"

#include <cinttypes>
#include <cstring>

#include "gemflash/core/random.hh"
#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash
{

namespace
{

enum Event : uint8_t
{
    Settle,
    DmaDone
};

bool
withinBar(uint64_t offset, size_t bytes)
{
    return offset <= NvmeController::BarBytes &&
           bytes <= NvmeController::BarBytes - offset;
}

} // namespace

NvmeController::NvmeController(const NvmeSettings &settings,
                               NvmePlatform &platform)
    : parts(std::make_unique<nvme::Subsystem>(settings, platform))
{
    parts->stats.derive("stored_bytes", StatUnit::Byte,
                        "Memory that holds the host's nonzero data",
                        [this] { return double(parts->medium.bytesHeld()); });
}

NvmeController::~NvmeController() = default;

void
NvmeController::start(EventQueue &events, BlockDevice &device,
                      const std::string &name)
{
    join(events);
    parts->coalescer.start(events);
    parts->medium.attach(device);
    parts->health.attach(events);
    parts->identity = scramble(name.size() + 1);
    for (const char letter : name) {
        parts->identity = scramble(parts->identity + uint8_t(letter));
    }
}

void
NvmeController::useContents(const std::string &path, bool writeThrough)
{
    if (!parts->settings.keep_data) {
        refuseSetting("nvme.keep_data",
                      "a drive with a disk image must keep its data; set it "
                      "to true");
    }
    parts->medium.useImage(path, writeThrough);
}

void
NvmeController::readBar(uint64_t offset, uint8_t *into, size_t bytes)
{
    if (!withinBar(offset, bytes)) {
        parts->warn(format("a read of %zu bytes at 0x%" PRIx64
                           " passes the end of BAR 0",
                           bytes, offset));
        std::memset(into, 0, bytes);
        return;
    }
    for (uint64_t at = offset; at < offset + bytes; ++at) {
        *into++ = parts->registers.read(at - at % 4) >> at % 4 * 8;
    }
}

void
NvmeController::writeBar(uint64_t offset, const uint8_t *from, size_t bytes)
{
    if (!withinBar(offset, bytes) || offset % 4 != 0 || bytes % 4 != 0) {
        parts->warn(
            format("ignored a write of %zu bytes at 0x%" PRIx64
                   ": registers take aligned 32-bit words within BAR 0",
                   bytes, offset));
        return;
    }
    for (size_t done = 0; done < bytes; done += 4) {
        uint32_t value = 0;
        std::memcpy(&value, from + done, sizeof value);
        parts->registers.write(offset + done, value);
    }
    settleSoon();
}

void
NvmeController::readConfig(uint64_t offset, uint8_t *into, size_t bytes) const
{
    for (size_t index = 0; index < bytes; ++index) {
        into[index] = parts->interrupts.readConfig(offset + index);
    }
}

void
NvmeController::writeConfig(uint64_t offset, const uint8_t *from, size_t bytes)
{
    for (size_t index = 0; index < bytes; ++index) {
        parts->interrupts.writeConfig(offset + index, from[index]);
    }
}

void
NvmeController::setIntxDisabled(bool disabled)
{
    parts->interrupts.setPinDisabled(disabled);
}

bool
NvmeController::intxPending() const
{
    return parts->interrupts.pinPending();
}

void
NvmeController::dmaDone(uint32_t token)
{
    defer(DmaDone, token);
}

void
NvmeController::stopFetching()
{
    parts->draining = true;
}

void
NvmeController::resumeFetching()
{
    parts->draining = false;
    parts->coalescer.resume();
    settleSoon();
}

bool
NvmeController::idle() const
{
    return parts->idle();
}

StatGroup &
NvmeController::stats()
{
    return parts->stats;
}

void
NvmeController::setLog(Log *log)
{
    parts->log = log;
}

void
NvmeController::settleSoon()
{
    if (!parts->settleDue) {
        parts->settleDue = true;
        defer(Settle);
    }
}

void
NvmeController::handle(uint8_t kind, uint32_t argument)
{
    if (kind == Settle) {
        parts->settleDue = false;
    } else {
        finishDma(argument);
    }
    parts->settle();
}

void
NvmeController::finishDma(uint32_t token)
{
    const auto [kind, index] = parts->dma.finish(token);
    switch (kind) {
        case nvme::Dma::Kind::Commands:
            for (const nvme::Command &command : parts->queues.fetched(index)) {
                parts->executor.begin(index, command);
            }
            break;
        case nvme::Dma::Kind::Completions:
            parts->queues.posted(index);
            break;
        case nvme::Dma::Kind::Job:
            parts->executor.resume(index);
            break;
    }
}

} // namespace gemflash
