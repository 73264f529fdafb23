#pragma once

#include <map>
#include <set>

#include "gemflash/gem5/syscalls/shared_maps.hh"
#include "params/FlashSyscalls.hh"
#include "sim/eventq.hh"
#include "sim/se_workload.hh"

namespace gem5
{

/**
 * Stands in front of gem5's emulation of Linux. It takes the calls that touch
 * a drive, and keeps their threads asleep until the drive is done.
 */
class FlashSyscalls : public SEWorkload
{
  public:
    /** Ends one of a call's waits, `delay` from now. */
    using Release = std::function<void(Tick delay, bool succeeded)>;

    PARAMS(FlashSyscalls);
    explicit FlashSyscalls(const Params &p);

    /** Keeps `thread` in its current call until the returned function runs. */
    Release hold(ThreadContext *thread);
    /** Whether every thread is waiting on a futex. */
    bool deadlocked() const;

    void syscall(ThreadContext *thread) override;
    void setSystem(System *owner) override;
    void registerThreadContext(ThreadContext *thread) override;
    void replaceThreadContext(ThreadContext *thread) override;
    loader::Arch getArch() const override { return inner.getArch(); }
    ByteOrder byteOrder() const override { return inner.byteOrder(); }
    void drainResume() override { scheduleWake(); }
    void serialize(CheckpointOut &cp) const override;
    void unserialize(CheckpointIn &cp) override;

    flash::SharedMaps sharedMaps;
    /** The calls that gem5 lacks, and that have been warned of. */
    std::set<uint64_t> refused;

  private:
    struct Sleeper
    {
        uint64_t call = 0;
        unsigned waits = 0;
        Tick wakeAt = 0;
        bool failed = false;
    };

    void sleepIfHeld(ThreadContext *thread);
    void scheduleWake();
    void wakeDue();

    SEWorkload &inner;
    /** Keyed by context id, because a CPU switch replaces the contexts. */
    std::map<ContextID, Sleeper> sleepers;
    uint64_t calls = 0;
    EventFunctionWrapper wakeEvent;
};

} // namespace gem5
