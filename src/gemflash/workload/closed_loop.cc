#include "gemflash/workload/closed_loop.hh"

namespace gemflash
{

uint32_t
ClosedLoop::open(Drive &drive, const std::string &log)
{
    Port &port = ports.emplace_back();
    if (!log.empty()) {
        port.log.emplace(drive.ssd(), log);
    }
    drive.events().runThrough(time);
    port.drive = &drive;
    running.push_back(&port);
    return ports.size() - 1;
}

ClosedLoop::Port &
ClosedLoop::opened(uint32_t number)
{
    if (!ports.at(number).drive) {
        throw InputError("the drive is closed; use it within its with block");
    }
    return ports[number];
}

void
ClosedLoop::finish(uint32_t number)
{
    Port &port = opened(number);
    while (port.outstanding > 0 && port.drive->events().step()) {
    }
    port.drive->finish(Ssd::Ending::Pause);
    if (port.log) {
        port.log->close();
    }
}

void
ClosedLoop::close(uint32_t number)
{
    Port &port = opened(number);
    running.erase(std::find(running.begin(), running.end(), &port));
    port.drive = nullptr;
    port.log.reset();
}

void
ClosedLoop::submit(uint32_t number, Op op, int64_t offset, int64_t bytes,
                   bool fua, Issuer issuer, uint64_t cookie)
{
    Port &port = opened(number);
    Ssd &ssd = port.drive->ssd();
    const auto capacity = int64_t(ssd.capacitySectors() * SectorBytes);
    const auto refuse = [&](const std::string &remedy) {
        throw InputError(format("submit: cannot %s %ld bytes at %ld; %s",
                                nameOf(op), bytes, offset, remedy.c_str()));
    };
    const bool manages = op > Op::Append;
    if (op > Op::Flush && !ssd.zones()) {
        refuse("the drive has no zones; set ftl.mapping to zoned");
    } else if (op == Op::Flush ? (offset | bytes) != 0 : bytes < !manages) {
        refuse(op == Op::Flush ? "give a flush no offset or size"
                               : "give a size");
    } else if ((offset | bytes) % SectorBytes != 0) {
        refuse("use multiples of 512");
    } else if (offset < 0 || offset > capacity - std::max<int64_t>(bytes, 1)) {
        refuse(format("keep within the drive's %ld", capacity));
    } else if (movesData(op) &&
               uint64_t(bytes) > MaxTransferSectors * SectorBytes) {
        refuse("use at most 1 GiB");
    }
    BlockCommand command(op, fua, {uint64_t(offset) / SectorBytes},
                         bytes / SectorBytes);
    command.issuer = issuer;
    port.lengths.add(command);
    ++port.outstanding;
    if (port.log) {
        port.log->submit(command, port, cookie);
    } else {
        ssd.submit(command, port, cookie);
    }
}

const ZoneTable &
ClosedLoop::zones(uint32_t number)
{
    const ZoneTable *table = opened(number).drive->ssd().zones();
    if (!table) {
        throw InputError(
            "zone: the drive has no zones; set ftl.mapping to zoned");
    }
    return *table;
}

ClosedLoop::Port *
ClosedLoop::firstDone(uint32_t number)
{
    if (number != AnyDrive) {
        return opened(number).done.empty() ? nullptr : &ports[number];
    }
    Port *first = nullptr;
    for (Port *port : running) {
        if (!port->done.empty() &&
            (!first ||
             port->done.front().completed < first->done.front().completed)) {
            first = port;
        }
    }
    return first;
}

bool
ClosedLoop::step(Time limit)
{
    Time next = Never;
    for (const Port *port : running) {
        next = std::min(next, port->drive->events().nextTime());
    }
    if (next == Never || next > limit) {
        return false;
    }
    time = next;
    for (const Port *port : running) {
        port->drive->events().runThrough(time);
    }
    return true;
}

Time
ClosedLoop::after(Time length) const
{
    if (length > LastTime - time) {
        throw InputError("the clock would pass its limit of 200 days");
    }
    return time + length;
}

std::optional<Completion>
ClosedLoop::wait(uint32_t number, Time timeout)
{
    const Time deadline = timeout == Never ? Never : after(timeout);
    const auto hasWork = [&](const Port *port) {
        return port->outstanding > 0 &&
               (number == AnyDrive || port == &ports[number]);
    };
    Port *port = firstDone(number);
    if (!port && timeout == Never &&
        std::none_of(running.begin(), running.end(), hasWork)) {
        throw InputError("wait: no request is outstanding, so it would wait "
                         "for ever; submit one, or give a timeout");
    }
    for (; !port; port = firstDone(number)) {
        if (step(deadline)) {
            continue;
        }
        if (timeout == Never) {
            // This says who waits for what.
            (*std::find_if(running.begin(), running.end(), hasWork))
                ->drive->finish(Ssd::Ending::Pause);
            throw RunError("the drive has stalled");
        }
        advance(deadline - time);
        return std::nullopt;
    }
    const Completion completion = port->done.front();
    port->done.pop_front();
    return completion;
}

void
ClosedLoop::advance(Time length)
{
    time = after(length);
    for (const Port *port : running) {
        port->drive->events().runThrough(time);
    }
}

} // namespace gemflash
