// What all of a die's commands share. Reads are in die_read.cc, and programs
// and erases in die_write.cc.

#include "gemflash/nand/die.hh"

namespace gemflash
{
namespace
{

const DieSettings &
checked(const DieSettings &settings)
{
    settings.check();
    return settings;
}

} // namespace

Die::Die(const DieSettings &given)
    : _settings(checked(given)), _stats(_settings),
      wordLinePages(given.wordLinePages()), tDbsy(given.t_dbsy),
      times(_settings), array(_settings), planes(_settings.planes)
{}

void
Die::start(const EventQueue &clock, uint64_t seed, uint32_t index,
           Contents contents)
{
    _stats.clock = &clock;
    _stats.since = clock.now();
    array.start(seed, index, contents);
}

Readings
Die::readings() const
{
    Readings all;
    _stats.read(all);
    return all;
}

void
Die::resetStats()
{
    _stats.reset();
    _stats.since = _stats.clock ? _stats.clock->now() : 0;
}

void
Die::dropSequence()
{
    giving = Activity::None;
    given.clear();
    roundStart = 0;
    open = false;
}

Violation
Die::refuse(Violation violation, PageAddress at)
{
    GEMFLASH_LOG(log, "refused: %s at plane %u block %u page %u",
                 nameOf(violation), at.plane, at.block, at.page);
    ++_stats.violations;
    refused = true;
    _refusedAt = at;
    dropSequence();
    return violation;
}

Violation
Die::enlist(Activity kind, PageAddress at)
{
    if (giving != Activity::None && giving != kind) {
        return refuse(Violation::Sequence, at);
    }
    // The planes of one command differ, and share one page number.
    for (size_t i = roundStart; i < given.size(); ++i) {
        if (given[i].plane == at.plane || given[i].page != at.page) {
            return refuse(Violation::PlaneRule, at);
        }
    }
    giving = kind;
    given.push_back(at);
    refused = false;
    return Violation::None;
}

void
Die::work(Time from, Time length)
{
    const Time until = from + length;
    if (until > workedUntil) {
        _stats.busy += until - std::max(from, workedUntil);
        workedUntil = until;
    }
}

uint8_t
Die::status(Time now, uint32_t plane) const
{
    const uint64_t asked =
        plane == NoIndex ? ~uint64_t(0) : uint64_t(1) << plane;
    const bool ready = now >= readyAt(plane);
    const bool arrayReady = ready && now >= _arrayReadyAt;
    return status::Writable | (ready ? status::Ready : 0) |
           (arrayReady ? status::ArrayReady : 0) |
           (ready && suspended() ? status::Suspended : 0) |
           (ready && (failedBefore & asked) ? status::FailBefore : 0) |
           (refused || (arrayReady && (failed & asked)) ? status::Fail : 0);
}

Violation
Die::occupy(Time now, Time time)
{
    if (now < arrayReadyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (giving != Activity::None) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    _readyAt = now + time;
    return Violation::None;
}

void
Die::reset(Time now)
{
    GEMFLASH_LOG(log, "reset");
    dropSequence();
    for (Plane &plane : planes) {
        plane = {};
    }
    activity = Activity::None;
    parked = {};
    failed = failedBefore = 0;
    refused = false;
    planesReadyAt = 0;
    _readyAt = _arrayReadyAt = workedUntil = now + _settings.t_reset;
}

Violation
Die::suspend(Time now)
{
    const bool erasing = activity == Activity::Erase;
    if (_settings.suspend == "none" ||
        (!erasing && _settings.suspend != "all")) {
        return refuse(Violation::Unsupported, {});
    }
    if ((!erasing && activity != Activity::Program) ||
        giving != Activity::None) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    const Time stop = now + _settings.t_suspend;
    if (stop < _arrayReadyAt) {
        GEMFLASH_LOG(log, "suspend, ready at %lu", stop);
        ++_stats.suspends;
        parked = {activity, _arrayReadyAt - stop, failed};
        activity = Activity::None;
        failed = 0;
        _readyAt = _arrayReadyAt = workedUntil = stop;
    }
    return Violation::None;
}

Violation
Die::resume(Time now)
{
    if (now < arrayReadyAt()) {
        return refuse(Violation::Busy, {});
    }
    if (!suspended() || giving != Activity::None) {
        return refuse(Violation::Sequence, {});
    }
    refused = false;
    activity = parked.activity;
    failed = parked.failed;
    // The remainder was counted when the operation began.
    const Time extra = _settings.t_resume;
    const bool erasing = activity == Activity::Erase;
    (erasing ? _stats.ber : _stats.tin) += extra;
    (erasing ? _stats.planeBer : _stats.planeTin) += extra * changingPlanes;
    _stats.busy += extra;
    _readyAt = _arrayReadyAt = workedUntil = now + extra + parked.remaining;
    parked = {};
    GEMFLASH_LOG(log, "resume, ready at %lu", _readyAt);
    return Violation::None;
}

} // namespace gemflash
