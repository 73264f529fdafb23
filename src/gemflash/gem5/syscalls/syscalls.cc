#include "gemflash/gem5/syscalls/syscalls.hh"

#include "gemflash/gem5/syscalls/syscall_table.hh"
#include "sim/system.hh"

namespace gem5
{
namespace
{

constexpr unsigned PageShift = 12;

} // namespace

FlashSyscalls::FlashSyscalls(const Params &p)
    : SEWorkload(p, PageShift), inner(*p.inner),
      wakeEvent([this] { wakeDue(); }, name())
{}

void
FlashSyscalls::setSystem(System *owner)
{
    SEWorkload::setSystem(owner);
    inner.setSystem(owner);
}

void
FlashSyscalls::registerThreadContext(ThreadContext *thread)
{
    SEWorkload::registerThreadContext(thread);
    inner.registerThreadContext(thread);
}

void
FlashSyscalls::replaceThreadContext(ThreadContext *thread)
{
    SEWorkload::replaceThreadContext(thread);
    inner.replaceThreadContext(thread);
    // gem5 would wake a futex's waiter on the CPU that was switched out.
    for (auto &futex : system->futexMap) {
        for (WaiterState &waiter : futex.second) {
            if (waiter.tc->contextId() == thread->contextId()) {
                waiter.tc = thread;
            }
        }
    }
}

void
FlashSyscalls::syscall(ThreadContext *thread)
{
    ++calls;
    // An O3 CPU wakes its threads by itself when it drains.
    sleepers.erase(thread->contextId());
    flash::GuestCall call(*this, thread);
    try {
        if (const flash::Reply reply = flash::answer(call)) {
            call.reply(*reply);
        } else {
            call.passOn();
        }
    } catch (const flash::GuestError &error) {
        call.reply(-error.code);
    }
    sleepIfHeld(thread);
}

FlashSyscalls::Release
FlashSyscalls::hold(ThreadContext *thread)
{
    const ContextID id = thread->contextId();
    sleepers[id].call = calls;
    ++sleepers[id].waits;
    return [this, id, call = calls](Tick delay, bool succeeded) {
        const auto found = sleepers.find(id);
        if (found != sleepers.end() && found->second.call == call) {
            Sleeper &sleeper = found->second;
            --sleeper.waits;
            sleeper.wakeAt = std::max(sleeper.wakeAt, curTick() + delay);
            sleeper.failed |= !succeeded;
            scheduleWake();
        }
    };
}

void
FlashSyscalls::sleepIfHeld(ThreadContext *thread)
{
    const auto found = sleepers.find(thread->contextId());
    if (found == sleepers.end()) {
        return;
    }
    const Sleeper &sleeper = found->second;
    const bool over = sleeper.waits == 0 && sleeper.wakeAt <= curTick();
    if (!over && thread->status() == ThreadContext::Active) {
        thread->suspend();
        return;
    }
    if (sleeper.failed) {
        flash::GuestCall::setResult(thread, -EIO);
    }
    sleepers.erase(found);
}

/** No thread wakes during a drain, or busy ones could keep it from ending. */
void
FlashSyscalls::scheduleWake()
{
    Tick first = MaxTick;
    for (const auto &[id, sleeper] : sleepers) {
        if (sleeper.waits == 0) {
            first = std::min(first, sleeper.wakeAt);
        }
    }
    if (first != MaxTick && drainState() == DrainState::Running) {
        reschedule(wakeEvent, std::max(first, curTick()), true);
    }
}

void
FlashSyscalls::wakeDue()
{
    if (drainState() != DrainState::Running) {
        return;
    }
    for (auto next = sleepers.begin(); next != sleepers.end();) {
        const auto &[id, sleeper] = *next;
        if (sleeper.waits > 0 || sleeper.wakeAt > curTick()) {
            ++next;
            continue;
        }
        // Another thread's exit may have halted it.
        ThreadContext *thread = system->threads[id];
        if (thread->status() == ThreadContext::Suspended) {
            thread->activate();
            if (sleeper.failed) {
                flash::GuestCall::setResult(thread, -EIO);
            }
        }
        next = sleepers.erase(next);
    }
    scheduleWake();
}

bool
FlashSyscalls::deadlocked() const
{
    int waiting = 0;
    for (const auto &futex : system->futexMap) {
        waiting += int(futex.second.size());
    }
    return waiting > 0 && waiting == system->threads.numRunning();
}

void
FlashSyscalls::serialize(CheckpointOut &cp) const
{
    // Write these before the base class does, or they would land in its last
    // subsection.
    flash::saveVersion(cp);
    std::vector<uint64_t> rows;
    for (const auto &[id, sleeper] : sleepers) {
        rows.insert(rows.end(),
                    {uint64_t(id), sleeper.wakeAt, sleeper.failed});
    }
    arrayParamOut(cp, "sleepers", rows);
    // gem5 gives no name to the Process that it makes for a clone.
    const bool cloned =
        std::any_of(threads.begin(), threads.end(), [](ThreadContext *thread) {
            return thread->status() != ThreadContext::Halted &&
                   thread->getProcessPtr()->name().empty();
        });
    warn_if(cloned,
            "%s: the program has started threads or processes, so this "
            "checkpoint cannot be restored",
            name());
    warn_if(sharedMaps.any(),
            "%s: after a restore, the program's mappings of files will no "
            "longer show what is written to those files",
            name());
    SERIALIZE_SCALAR(cloned);
    SEWorkload::serialize(cp);
}

void
FlashSyscalls::unserialize(CheckpointIn &cp)
{
    SEWorkload::unserialize(cp);
    // A checkpoint taken with gem5's own workload has none of our state.
    if (!cp.entryExists(currentSection(), "sleepers")) {
        return;
    }
    flash::checkVersion(*this, cp);
    bool cloned = false;
    UNSERIALIZE_OPT_SCALAR(cloned);
    fatal_if(cloned,
             "%s: bad input: gem5 cannot restore the threads or processes "
             "that the program had started; take the checkpoint before it "
             "starts them",
             name());
    std::vector<uint64_t> rows;
    arrayParamIn(cp, "sleepers", rows);
    for (size_t at = 0; at + 2 < rows.size(); at += 3) {
        sleepers[ContextID(rows[at])] = {0, 0, rows[at + 1],
                                         rows[at + 2] != 0};
    }
}

} // namespace gem5
