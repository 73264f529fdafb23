#pragma once

#include <deque>

#include "gemflash/controller/buffer/write_buffer.hh"

namespace gemflash
{

/**
 * Lets writes into the buffer, as fast as pacing allows. Those for one set of
 * dies go in order, and hold up no other's.
 */
class WriteGate : private Process
{
  public:
    WriteGate(const Geometry &shape, const FtlPlan &plan, WriteBuffer &behind,
              Ftl &pacing, EventQueue &events)
        : geometry(shape), sets(plan.sets), buffer(behind), ftl(pacing),
          lines(std::max<size_t>(sets.size(), 1))
    {
        join(events);
    }

    void write(Request &request)
    {
        const uint32_t set =
            setOf(sets, {request.command.first.value / geometry.unitSectors});
        Line &line = lines[set];
        if (line.waiting.empty() && now() >= line.opensAt) {
            letIn(set, request);
            return;
        }
        if (line.waiting.empty()) {
            schedule(line.opensAt, 0, set);
        }
        line.waiting.push_back(&request);
    }

    bool anyWaits() const
    {
        return std::any_of(lines.begin(), lines.end(), [](const Line &line) {
            return !line.waiting.empty();
        });
    }

    /** Only while no write waits. */
    void visit(Archive &archive)
    {
        for (Line &line : lines) {
            archive(line.opensAt);
        }
    }

  private:
    struct Line
    {
        Time opensAt = 0;
        std::deque<Request *> waiting;
    };

    void letIn(uint32_t set, Request &request)
    {
        const BlockCommand &command = request.command;
        request.clock.charge(Stage::Pacing, now());
        lines[set].opensAt =
            ftl.admit(set, unitsTouched(command, geometry.unitSectors),
                      buffer.backlog(command.issuer));
        buffer.write(request);
    }

    void handle(uint8_t, uint32_t set) override
    {
        auto &[opensAt, waiting] = lines[set];
        for (; !waiting.empty() && now() >= opensAt; waiting.pop_front()) {
            letIn(set, *waiting.front());
        }
        if (!waiting.empty()) {
            schedule(opensAt, 0, set);
        }
        ftl.dispatch();
    }

    const Geometry &geometry;
    const std::vector<DieSet> &sets;
    WriteBuffer &buffer;
    Ftl &ftl;
    /** By set. */
    std::vector<Line> lines;
};

} // namespace gemflash
