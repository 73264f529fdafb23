#include "gemflash/front/nvme/coalescer.hh"

#include "gemflash/front/nvme/subsystem.hh"

namespace gemflash::nvme
{

Coalescer::Coalescer(Subsystem &whole)
    : parts(whole), batches(whole.interrupts.vectors())
{}

void
Coalescer::posted(uint32_t queue, uint16_t vector, uint32_t entries)
{
    const auto [threshold, delay] = parts.features.aggregation(vector);
    Batch &batch = batches[vector];
    batch.entries += entries;
    if (queue == AdminQueue || delay == 0 || batch.entries >= threshold) {
        release(vector);
    } else if (batch.deadline == Never) {
        batch.deadline = now() + delay;
        schedule(batch.deadline, 0, vector);
    }
}

void
Coalescer::keepOnly(const Interrupts::Vectors &unread)
{
    for (size_t vector = 0; vector < batches.size(); ++vector) {
        if (!unread[vector]) {
            batches[vector] = {};
        }
    }
    parts.interrupts.keepOnly(unread);
}

void
Coalescer::resume()
{
    for (size_t vector = 0; vector < batches.size(); ++vector) {
        if (const Time deadline = batches[vector].deadline;
            deadline != Never) {
            schedule(std::max(deadline, now()), 0, vector);
        }
    }
}

// A timer cannot be cancelled, so this one may belong to an earlier batch.
void
Coalescer::handle(uint8_t, uint32_t vector)
{
    if (!parts.draining && batches[vector].deadline <= now()) {
        release(vector);
    }
}

void
Coalescer::release(uint16_t vector)
{
    batches[vector] = {};
    parts.interrupts.raise(vector);
}

} // namespace gemflash::nvme
