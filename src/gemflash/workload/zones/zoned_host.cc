#include "gemflash/workload/zones/zoned_host.hh"

#include <algorithm>
#include <utility>

namespace gemflash
{

void
ZonedHost::add(uint32_t lane, const ZoneRules &rules)
{
    if (!jobs.empty() && (rules.layout.size != layout.size ||
                          rules.layout.capacity != layout.capacity)) {
        refuseSetting("zonesize", "an earlier job has other zones; give all "
                                  "the same zonesize and zonecapacity");
    }
    layout = rules.layout;
    jobs.resize(lane + 1);
    jobs[lane] = std::make_unique<Job>(Job{rules, lane});
}

void
ZonedHost::readAccount(uint32_t id)
{
    const ZoneTable &table = *drive->zones();
    Zone &zone = zones[id];
    zone.pointer = table.pointerOf(id);
    zone.readable = table[id].written;
    zone.failed = table[id].hasFailed();
    zone.doubted = false;
    setOpen(id, table[id].isActive());
    if (zone.readable > 0) {
        withData.insert(id);
    }
}

/** Imitated zones start empty, as in fio. */
void
ZonedHost::readFirstAccounts()
{
    zones.resize(layout.count);
    for (uint32_t id = 0; drive->zones() && id < layout.count; ++id) {
        readAccount(id);
    }
    // As in fio, a zone that is already open counts against a job's limit.
    for (const uint32_t id : openZones) {
        for (const auto &job : jobs) {
            if (job && job->rules.writes && id >= job->rules.first &&
                id < job->rules.end && zones[id].opener == NoIndex) {
                zones[id].opener = job->lane;
            }
        }
    }
}

void
ZonedHost::setOpen(uint32_t id, bool open)
{
    if (std::exchange(zones[id].open, open) == open) {
        return;
    }
    if (open) {
        openZones.push_back(id);
    } else {
        openZones.erase(std::find(openZones.begin(), openZones.end(), id));
    }
}

void
ZonedHost::empty(uint32_t id)
{
    zones[id].pointer = zones[id].readable = 0;
    withData.erase(id);
}

void
ZonedHost::submit(uint32_t lane, const BlockCommand &command)
{
    if (zones.empty()) {
        readFirstAccounts();
    }
    Job &job = *jobs[lane];
    if (!job.held.empty() || !steer(job, command)) {
        job.held.push_back(command);
        ++held;
    }
}

void
ZonedHost::drain(Job &job)
{
    for (; !job.held.empty() && steer(job, job.held.front()); --held) {
        job.held.pop_front();
    }
}

void
ZonedHost::send(const Job &job, uint32_t id, const BlockCommand &command)
{
    zones[id].commands += command.op != Op::Read;
    drive->submit(command, *this, job.lane);
}

bool
ZonedHost::steer(Job &job, BlockCommand command)
{
    const ZoneRules &rules = job.rules;
    if (job.awaitsReset) {
        return false;
    }
    if (command.op == Op::Flush) {
        drive->submit(command, *this, job.lane);
        return true;
    }
    const uint32_t wanted = rules.first + command.first.value / rules.span;
    if (command.op == Op::Trim) {
        empty(wanted);
        setOpen(wanted, false);
        command.op = drive->zones() ? Op::Reset : Op::Trim;
        command.first = layout.startOf(wanted);
        command.sectors = layout.size;
        send(job, wanted, command);
        return true;
    }
    if (command.op == Op::Read && steerRead(job, command, wanted)) {
        send(job, wanted, command);
        return true;
    }
    // As in fio, a mixed job with nothing to read writes instead.
    if (command.op == Op::Read) {
        command.op = Op::Write;
        command.sectors = rules.leastWrite;
        command.fua = rules.plain.sync;
    }
    return steerWrite(job, command, wanted);
}

/** False if there is nothing to read, and the job could write. */
bool
ZonedHost::steerRead(const Job &job, BlockCommand &command,
                     uint32_t wanted) const
{
    const ZoneRules &rules = job.rules;
    uint64_t offset = command.first.value % rules.span;
    uint64_t room = layout.capacity;
    if (!rules.plain.read_beyond_wp &&
        offset + command.sectors > zones[wanted].readable) {
        auto found = withData.lower_bound(wanted);
        if (found == withData.end() || *found >= rules.end) {
            found = withData.lower_bound(rules.first);
        }
        if (found != withData.end() && *found < rules.end &&
            zones[*found].readable > 0) {
            wanted = *found;
            room = zones[wanted].readable;
            offset = offset / command.sectors %
                     std::max<uint64_t>(room / command.sectors, 1) *
                     command.sectors;
        } else if (rules.writes) {
            return false;
        }
    }
    command.first = layout.startOf(wanted) + offset;
    command.sectors = std::min(command.sectors, room - offset);
    return true;
}

uint32_t
ZonedHost::nextInOrder(const Job &job) const
{
    const ZoneRules &rules = job.rules;
    if (job.current == NoIndex) {
        return rules.first;
    }
    const Zone &zone = zones[job.current];
    if (zone.pointer + rules.leastWrite <= layout.capacity && !zone.failed) {
        return job.current;
    }
    return job.current + 1 < rules.end ? job.current + 1 : rules.first;
}

/** The zone to write in place of `wanted`, or NoIndex to wait for one. */
uint32_t
ZonedHost::withinLimits(const Job &job, uint32_t wanted) const
{
    const ZoneRules &rules = job.rules;
    for (uint32_t left = rules.end - rules.first;
         left > 0 && zones[wanted].failed; --left) {
        wanted = wanted + 1 < rules.end ? wanted + 1 : rules.first;
    }
    const uint32_t ownLimit = rules.plain.job_max_open_zones;
    const auto isOwn = [&](uint32_t id) {
        return zones[id].opener == job.lane;
    };
    const bool hasEnough =
        ownLimit > 0 &&
        std::count_if(openZones.begin(), openZones.end(), isOwn) >= ownLimit;
    if (zones[wanted].open ||
        (!hasEnough && (rules.mostOpen == 0 ||
                        openZones.size() + filling < rules.mostOpen))) {
        return wanted;
    }
    const auto suits = [&](uint32_t id) {
        return id >= rules.first && id < rules.end;
    };
    const uint32_t choices =
        std::count_if(openZones.begin(), openZones.end(), suits);
    // A sequential job keeps its order if waiting will let it.
    if (choices > 0 && (rules.random || hasEnough || filling == 0)) {
        uint32_t before = wanted % choices;
        return *std::find_if(
            openZones.begin(), openZones.end(),
            [&](uint32_t id) { return suits(id) && before-- == 0; });
    }
    // With no zone about to come free, the drive has the last word.
    return filling > 0 ? NoIndex : wanted;
}

bool
ZonedHost::resetIsDue(Job &job) const
{
    const ZoneRules &rules = job.rules;
    if (job.resetsDue < 1) {
        return false;
    }
    job.resetsDue -= 1;
    uint64_t written = 0;
    for (uint32_t id = rules.first; id < rules.end; ++id) {
        written += zones[id].pointer;
    }
    return double(written) >=
           rules.plain.zone_reset_threshold *
               double((rules.end - rules.first) * layout.capacity);
}

bool
ZonedHost::steerWrite(Job &job, BlockCommand command, uint32_t wanted)
{
    const ZoneRules &rules = job.rules;
    const uint32_t id =
        withinLimits(job, rules.random ? wanted : nextInOrder(job));
    if (id == NoIndex || zones[id].doubted) {
        return false;
    }
    Zone &zone = zones[id];
    const auto manage = [&](Op action) {
        BlockCommand own(action, false, layout.startOf(id), 0);
        own.issuer.tenant = command.issuer.tenant;
        if (drive->zones()) {
            send(job, id, own);
        }
    };
    const auto isFull = [&] {
        return zone.pointer + rules.leastWrite > layout.capacity;
    };
    job.current = id;
    if (!zone.open) {
        setOpen(id, true);
        zone.opener = job.lane;
        filling -= std::exchange(zone.filling, false);
    }
    if (isFull() || resetIsDue(job)) {
        empty(id);
        manage(Op::Reset);
        job.awaitsReset = drive->zones() && !zone.failed;
        if (job.awaitsReset) {
            return false;
        }
    }
    const uint64_t room = layout.capacity - zone.pointer;
    if (command.sectors > room) {
        command.sectors = room - room % rules.leastWrite;
    }
    command.appends = rules.plain.zone_append;
    command.first = layout.startOf(id) + (command.appends ? 0 : zone.pointer);
    zone.pointer += command.sectors;
    job.resetsDue += rules.plain.zone_reset_frequency;
    send(job, id, command);
    if (isFull()) {
        // What no request fits must not keep the zone active.
        if (std::exchange(zone.pointer, layout.capacity) < layout.capacity) {
            manage(Op::Finish);
        }
        setOpen(id, false);
        zone.filling = true;
        ++filling;
    }
    return true;
}

void
ZonedHost::completed(const Completion &completion)
{
    const BlockCommand &command = completion.command;
    if (command.op != Op::Read && command.op != Op::Flush) {
        const uint32_t id = layout.zoneOf(command.first);
        Zone &zone = zones[id];
        if (completion.outcome != Outcome::Success) {
            zone.doubted = drive->zones();
        } else if (command.op == Op::Write && zone.readable < zone.pointer) {
            if (zone.readable == 0) {
                withData.insert(id);
            }
            zone.readable =
                std::min(zone.readable + command.sectors, zone.pointer);
        } else if (command.op == Op::Reset) {
            // Writes from before it may have completed since it was sent.
            zone.readable = 0;
            withData.erase(id);
        }
        if (--zone.commands == 0) {
            filling -= std::exchange(zone.filling, false);
            if (zone.doubted) {
                readAccount(id);
            }
        }
    }
    // A reset that stands for a trim names its zone's whole length.
    const bool own = command.op > Op::Flush && command.sectors == 0;
    if (own && command.op == Op::Reset) {
        jobs[completion.cookie]->awaitsReset = false;
    }
    for (size_t lane = 0; held > 0 && lane < jobs.size(); ++lane) {
        if (jobs[lane]) {
            drain(*jobs[lane]);
        }
    }
    if (!own) {
        client.completed(completion);
    }
}

} // namespace gemflash
