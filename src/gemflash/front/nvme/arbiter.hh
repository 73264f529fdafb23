#pragma once

#include <array>
#include <bitset>

#include "gemflash/core/archive.hh"
#include "gemflash/front/nvme/spec.hh"

namespace gemflash::nvme
{

/** A submission queue's QPRIO. */
enum class Priority : uint8_t
{
    Urgent,
    High,
    Medium,
    Low
};

/** CC.AMS and the Arbitration feature. */
struct ArbitrationRules
{
    bool weighted;
    /** The most commands to take from one queue at a time. */
    uint32_t burst;
    /** Commands in each round, by priority. Urgent queues have no limit. */
    std::array<uint32_t, 4> weights;
};

/** Chooses the I/O queue to fetch from: NVMe 1.4, section 4.13. */
class Arbiter
{
  public:
    /** By queue identifier. */
    using QueueSet = std::bitset<MaxQueues>;
    /** The queues that have commands, by priority. */
    using Ready = std::array<QueueSet, 4>;

    struct Turn
    {
        uint32_t queue;
        uint32_t most;
        /** The queue's priority, or 0 for all under plain round robin. */
        uint32_t rank;
    };

    /** Some queue must be ready. The answer stays the same until took(). */
    Turn next(const Ready &ready, const ArbitrationRules &rules);
    void took(const Turn &turn, uint32_t commands);
    void visit(Archive &archive) { archive(lastServed, spent); }

  private:
    Turn turnIn(uint32_t rank, const QueueSet &ready, uint32_t most) const;

    /** The queue that was served last, by Turn::rank. */
    std::array<uint32_t, 4> lastServed{};
    /** Commands taken in this round, by Turn::rank. */
    std::array<uint32_t, 4> spent{};
};

} // namespace gemflash::nvme
