#include "gemflash/gem5/memory/memory.hh"

#include "debug/FlashMemory.hh"
#include "gemflash/gem5/saved_state.hh"

namespace gem5
{
namespace
{

constexpr gemflash::ImageFormat MemoryCheckpoint{
    "gemflash memory\n", "checkpoint of a FlashMemory", "checkpoint",
    "gem5 writes one for each"};

gemflash::SettingTexts
textsOf(const FlashMemoryParams &p)
{
    gemflash::SettingTexts texts = flash::policyOptions(p.policy_options);
#undef GEMFLASH_SETTING
#define GEMFLASH_SETTING GEMFLASH_COPY_PARAM
#include "gemflash/front/memory/settings.def"
    return texts;
}

} // namespace

FlashMemory::FlashMemory(const Params &p)
    : AbstractMemory(p), port(*this), drivePort(name() + ".drive_port"),
      log(debug::FlashMemory, name()),
      respondEvent([this] { respond(); }, name()),
      catchUpEvent([this] { wake(); }, name())
{}

Port &
FlashMemory::getPort(const std::string &name, PortID index)
{
    if (name == "drive_port") {
        return drivePort;
    }
    return name == "port" ? port : AbstractMemory::getPort(name, index);
}

void
FlashMemory::init()
{
    AbstractMemory::init();
    fatal_if(!port.isConnected(),
             "%s is not connected; connect it to a memory bus", port.name());
    gemflash::BlockDevice &drive = drivePort.part().device();
    timeline().enter(*this, [&](gemflash::EventQueue &events) {
        ssd.emplace(gemflash::ByteSsdSettings(textsOf(params())), size(),
                    drive, events, static_cast<gemflash::ByteClient &>(*this));
    });
    ssd->setLog(&log);
    ssd->tasks.whenIdle = [this] { wake(); };
    port.sendRangeChange();
}

/** Call it before access(), which turns the request into its response. */
gemflash::ByteAccess
FlashMemory::describe(PacketPtr packet)
{
    panic_if(packet->cacheResponding(), "%s got a packet that a cache answers",
             name());
    const bool writes =
        packet->isWrite() && packet->cmd != MemCmd::WritebackClean;
    return {range.getOffset(packet->getAddr()), packet->getSize(),
            packet->isRead(), writes, ++lastCookie};
}

/** Runs the model ahead of gem5, which cannot wait in atomic mode. */
Tick
FlashMemory::serveAtOnce(PacketPtr packet)
{
    const gemflash::ByteAccess wanted = describe(packet);
    access(packet);
    inDevice[wanted.cookie] = nullptr;
    Tick latency = 0;
    timeline().enter(*this, [&](gemflash::EventQueue &events) {
        const Tick start = events.now();
        ssd->submit(wanted, 0);
        while (inDevice.count(wanted.cookie) > 0) {
            if (!events.step()) {
                throw gemflash::RunError(
                    "an atomic access cannot end, as the drive waits for "
                    "gem5; use timing mode with a FlashDram");
            }
        }
        latency = events.now() - start;
    });
    return latency;
}

bool
FlashMemory::full() const
{
    return inDevice.size() + responses.size() >= ssd->settings.queue_depth;
}

bool
FlashMemory::accept(PacketPtr packet)
{
    if (owesRetry || full()) {
        ++ssd->stats.retries;
        owesRetry = true;
        return false;
    }
    const gemflash::ByteAccess wanted = describe(packet);
    const Tick delay = packet->headerDelay + packet->payloadDelay;
    packet->headerDelay = packet->payloadDelay = 0;
    const bool answers = packet->needsResponse();
    access(packet);
    inDevice[wanted.cookie] = answers ? packet : nullptr;
    if (!answers) {
        spent.reset(packet);
    }
    timeline().enter(
        *this, [&](gemflash::EventQueue &) { ssd->submit(wanted, delay); });
    return true;
}

void
FlashMemory::answered(uint64_t cookie, bool succeeded)
{
    if (!succeeded) {
        warn_once("%s: the drive could not read a page. gem5 has no poison, "
                  "so such an access gets its data and counts as failed",
                  name());
    }
    if (PacketPtr packet = inDevice.extract(cookie).mapped()) {
        responses.push_back(packet);
    }
    wake();
}

/**
 * Schedules the sending of responses. Sending at once could bring a new
 * request into the model while it is still running.
 */
void
FlashMemory::wake()
{
    const bool needed = !responses.empty() || owesRetry ||
                        drainState() == DrainState::Draining;
    if (needed && !respondEvent.scheduled()) {
        schedule(respondEvent, curTick());
    }
}

void
FlashMemory::respond()
{
    while (!awaitsRetry && !responses.empty()) {
        PacketPtr packet = responses.front();
        responses.pop_front();
        if (!port.sendTimingResp(packet)) {
            responses.push_front(packet);
            awaitsRetry = true;
        }
    }
    if (owesRetry && !full()) {
        owesRetry = false;
        port.sendRetryReq();
    }
    if (drainState() == DrainState::Draining && quiet()) {
        signalDrainDone();
    }
}

/** Whether a drain can end. If not, wake() will be called later. */
bool
FlashMemory::quiet()
{
    Tick modelTime = 0;
    timeline().enter(*this, [&](const gemflash::EventQueue &events) {
        modelTime = events.now();
    });
    if (modelTime > curTick()) {
        reschedule(catchUpEvent, modelTime, true);
        return false;
    }
    return ssd->idle() && responses.empty() && !owesRetry;
}

DrainState
FlashMemory::drain()
{
    return quiet() ? DrainState::Drained : DrainState::Draining;
}

void
FlashMemory::persist()
{
    timeline().enter(*this,
                     [this](gemflash::EventQueue &) { ssd->persist(); });
}

void
FlashMemory::serialize(CheckpointOut &cp) const
{
    AbstractMemory::serialize(cp);
    flash::saveState(*this, cp, MemoryCheckpoint,
                     [this](gemflash::Archive &archive) { archive(*ssd); });
}

void
FlashMemory::unserialize(CheckpointIn &cp)
{
    AbstractMemory::unserialize(cp);
    if (!cp.entryExists(currentSection(), "file")) {
        inform("%s was plain memory in the checkpoint, so its cache starts "
               "empty",
               name());
        return;
    }
    flash::restoreState(*this, cp, MemoryCheckpoint,
                        [this](gemflash::Archive &archive) { archive(*ssd); });
}

flash::NamedValues
FlashMemory::readings() const
{
    return flash::namedValues(ssd->readings());
}

void
FlashMemory::regStats()
{
    AbstractMemory::regStats();
    mirror.declare(*this, ssd->readings());
}

void
FlashMemory::resetStats()
{
    AbstractMemory::resetStats();
    ssd->resetStats();
}

void
FlashMemory::preDumpStats()
{
    AbstractMemory::preDumpStats();
    mirror.update(ssd->readings());
}

AddrRangeList
FlashMemory::MemoryPort::getAddrRanges() const
{
    return {owner.getAddrRange()};
}

Tick
FlashMemory::MemoryPort::recvAtomic(PacketPtr packet)
{
    return owner.serveAtOnce(packet);
}

void
FlashMemory::MemoryPort::recvFunctional(PacketPtr packet)
{
    // Update the reads under way too, or they would put old data in a cache.
    if (packet->isWrite()) {
        for (const auto &[cookie, response] : owner.inDevice) {
            if (response) {
                packet->trySatisfyFunctional(response);
            }
        }
        for (PacketPtr response : owner.responses) {
            packet->trySatisfyFunctional(response);
        }
    }
    owner.functionalAccess(packet);
}

bool
FlashMemory::MemoryPort::recvTimingReq(PacketPtr packet)
{
    return owner.accept(packet);
}

void
FlashMemory::MemoryPort::recvRespRetry()
{
    owner.awaitsRetry = false;
    owner.respond();
}

} // namespace gem5
