#include "gemflash/drive/oracle.hh"

#include <boost/icl/interval_map.hpp>

#include "gemflash/core/errors.hh"
#include "gemflash/core/index_map.hh"

namespace gemflash
{

/**
 * A "change" is a write or a trim, and a reset is a trim of its zone. Changes
 * are numbered from 1 in order of submission, and 0 stands for the drive's
 * starting contents.
 */
struct Oracle::History
{
    /** From mapping unit to the latest trim of it. */
    using Trims = boost::icl::interval_map<uint64_t, uint32_t,
                                           boost::icl::partial_absorber,
                                           std::less, boost::icl::inplace_max>;

    struct Flight
    {
        uint32_t number = 0;
        /**
         * For each sector of a read: the latest change to it that had
         * completed when the read was submitted.
         */
        std::vector<uint32_t> floors;
    };

    bool empties(const BlockCommand &command) const
    {
        return command.op == Op::Trim ||
               (command.op == Op::Reset && zones.covers(command.first));
    }

    void note(Trims &trims, BlockCommand command, uint32_t number) const
    {
        if (command.op == Op::Reset) {
            command.first = zones.startOf(zones.zoneOf(command.first));
            command.sectors = zones.size;
        }
        const uint64_t from = divideUp(command.first.value, unitSectors);
        const uint64_t to =
            (command.first.value + command.sectors) / unitSectors;
        if (from < to) {
            trims +=
                std::pair(Trims::interval_type::right_open(from, to), number);
        }
    }

    uint32_t floorOf(Sector sector) const
    {
        const uint32_t *write = writesDone.find(sector.value);
        return std::max(write ? *write : 0,
                        trimsDone(sector.value / unitSectors));
    }

    bool allows(Sector sector, Tag tag, uint32_t floor) const
    {
        if (tag == EmptyTag) {
            const uint32_t trim = trimsBegun(sector.value / unitSectors);
            return (trim > 0 || start != Start::Filled ||
                    zones.isGap(sector)) &&
                   floor <= endedAfter[trim];
        }
        const uint32_t write = writeOf(tag);
        return tag == makeTag(sector, write) && write < endedAfter.size() &&
               (write > 0 || start != Start::Empty) &&
               floor <= endedAfter[write];
    }

    static void visit(Archive &archive, Trims &trims)
    {
        std::vector<std::array<uint64_t, 3>> spans;
        for (const auto &[span, number] : trims) {
            spans.push_back({span.lower(), span.upper(), number});
        }
        archive(spans);
        trims.clear();
        for (const auto &[from, to, number] : spans) {
            trims += std::pair(Trims::interval_type::right_open(from, to),
                               uint32_t(number));
        }
    }

    Start start;
    uint32_t unitSectors;
    ZoneLayout zones;
    /**
     * By change: the number of the newest change when this one completed, or
     * NoIndex until it does. Only a change with a higher number is sure to
     * replace its data.
     */
    std::vector<uint32_t> endedAfter{0};
    IndexMap<uint32_t> writesDone = {};
    Trims trimsBegun = {};
    Trims trimsDone = {};
    /** The outstanding requests, by request id. */
    std::vector<Flight> flights = {};
};

Oracle::Oracle(Start start, uint32_t unitSectors, const ZoneLayout &zones)
    : history(new History{start, unitSectors, zones})
{}

Oracle::~Oracle() = default;

void
Oracle::visit(Archive &archive)
{
    archive(history->start, history->endedAfter, history->writesDone);
    History::visit(archive, history->trimsBegun);
    History::visit(archive, history->trimsDone);
}

void
Oracle::submitted(Request &request)
{
    const BlockCommand &command = request.command;
    history->flights.resize(
        std::max<size_t>(history->flights.size(), request.id + 1));
    History::Flight &flight = history->flights[request.id];
    if (command.op == Op::Read) {
        request.tags.assign(command.sectors, ~Tag(0));
        flight.floors.resize(command.sectors);
        for (uint32_t i = 0; i < command.sectors; ++i) {
            flight.floors[i] = history->floorOf(command.first + i);
        }
        return;
    }
    flight.number = history->endedAfter.size();
    history->endedAfter.push_back(NoIndex);
    if (history->empties(command)) {
        history->note(history->trimsBegun, command, flight.number);
    } else if (command.op == Op::Write) {
        request.tags.resize(command.sectors);
        for (uint32_t i = 0; i < command.sectors; ++i) {
            request.tags[i] = makeTag(command.first + i, flight.number);
        }
    }
}

void
Oracle::completed(const Request &request, Controller &controller)
{
    // A failed read gives no data. A failed write may or may not show.
    if (request.outcome != Outcome::Success) {
        return;
    }
    const BlockCommand &command = request.command;
    const History::Flight &flight = history->flights[request.id];
    if (command.op != Op::Read) {
        history->endedAfter[flight.number] = history->endedAfter.size() - 1;
    }
    if (history->empties(command)) {
        history->note(history->trimsDone, command, flight.number);
    }
    for (uint32_t i = 0; command.op <= Op::Write && i < command.sectors; ++i) {
        const Sector sector = command.first + i;
        if (command.op == Op::Write) {
            const uint32_t *done = history->writesDone.find(sector.value);
            history->writesDone.set(sector.value,
                                    std::max(done ? *done : 0, flight.number));
        } else if (!history->allows(sector, request.tags[i],
                                    flight.floors[i])) {
            controller.refuseWrongRead(request, i);
            throw RunError(format("verify: sector %lu read as tag %016lx, "
                                  "after change %u to it had completed",
                                  sector.value, request.tags[i],
                                  flight.floors[i]));
        }
    }
}

} // namespace gemflash
