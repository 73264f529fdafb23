#pragma once

#include <deque>

#include "gemflash/controller/buffer/write_buffer.hh"

namespace gemflash
{

/** Lets writes into the buffer, in order, as fast as pacing allows. */
class WriteGate : private Process
{
  public:
    WriteGate(const Geometry &shape, WriteBuffer &behind, Ftl &pacing,
              EventQueue &events)
        : geometry(shape), buffer(behind), ftl(pacing)
    {
        join(events);
    }

    void write(Request &request)
    {
        if (waiting.empty() && now() >= opensAt) {
            letIn(request);
            return;
        }
        if (waiting.empty()) {
            schedule(opensAt, 0);
        }
        waiting.push_back(&request);
    }

    /** Only while no write waits. */
    void visit(Archive &archive) { archive(opensAt); }

  private:
    void letIn(Request &request)
    {
        request.clock.charge(Stage::Pacing, now());
        opensAt =
            ftl.admit(unitsTouched(request.command, geometry.unitSectors),
                      buffer.backlog());
        buffer.write(request);
    }

    void handle(uint8_t, uint32_t) override
    {
        for (; !waiting.empty() && now() >= opensAt; waiting.pop_front()) {
            letIn(*waiting.front());
        }
        if (!waiting.empty()) {
            schedule(opensAt, 0);
        }
        ftl.dispatch();
    }

    const Geometry &geometry;
    WriteBuffer &buffer;
    Ftl &ftl;
    Time opensAt = 0;
    std::deque<Request *> waiting;
};

} // namespace gemflash
