#pragma once

#include <deque>
#include <optional>

#include "gemflash/front/nvme/arbiter.hh"
#include "gemflash/front/nvme/context.hh"

namespace gemflash::nvme
{

struct Subsystem;

/** A circular queue in host memory. */
struct Ring
{
    uint64_t base = 0;
    /** 0 if the queue does not exist. */
    uint32_t size = 0;
    uint32_t head = 0;
    uint32_t tail = 0;

    bool exists() const { return size != 0; }
    uint32_t fromHead(uint32_t slot) const
    {
        return (slot + size - head) % size;
    }
    uint32_t used() const { return fromHead(tail); }
    uint32_t room() const { return size - 1 - used(); }
};

/**
 * Fetches commands and posts completions. DMA transfers may end in any order,
 * so each queue has at most one under way, which carries as many adjacent
 * entries as are ready. That keeps a queue's entries in order.
 */
class Queues
{
  public:
    explicit Queues(Subsystem &whole);

    Status createCompletion(uint32_t id, const Ring &ring,
                            std::optional<uint16_t> vector);
    Status createSubmission(uint32_t id, const Ring &ring,
                            uint32_t completionId, Priority priority);
    Status deleteCompletion(uint32_t id);
    /** Stops fetching; deleteSubmission() is then tried until it succeeds. */
    Status closeSubmission(uint32_t id);
    bool deleteSubmission(uint32_t id);
    /** Forgets every queue. Create none until their transfers have ended. */
    void reset();
    bool anyForIo() const;
    /** Whether some I/O completion queue uses this interrupt vector. */
    bool usesVector(uint16_t vector) const;

    /** Doorbells are numbered by address: tail 0, head 0, tail 1 and so on. */
    bool hasDoorbell(uint32_t doorbell) const;
    /** Handles a doorbell write. Returns false for an impossible value. */
    bool ring(uint32_t doorbell, uint32_t value);

    /** Starts to fetch the commands that there is room for. */
    void fetch(const ArbitrationRules &rules);
    /** Ends a fetch. Each command must be answered by one complete(). */
    const std::vector<Command> &fetched(uint32_t id);
    void complete(const CompletionEntry &entry);
    /** Starts to write the completions for which there is room. */
    void post();
    void posted(uint32_t id);
    /** Whether a completion has yet to reach host memory. */
    bool owes(uint32_t id, std::optional<uint16_t> commandId = {}) const;

    /** Call it only while no transfer is under way. */
    void visit(Archive &archive);

  private:
    struct SubmissionQueue : Ring
    {
        uint32_t completionId = 0;
        Priority priority = Priority::Urgent;
        /** Commands fetched and not yet completed. */
        uint32_t running = 0;
        bool fetching = false;
        bool closing = false;
        /** After an impossible doorbell, nothing more is fetched. */
        bool broken = false;
        std::vector<Command> batch;
    };

    struct CompletionQueue : Ring
    {
        std::optional<uint16_t> vector;
        bool phase = true;
        /**
         * Posted entries that the host has not consumed. It is negative if a
         * polling host consumes an entry before its transfer is reported done.
         */
        int32_t unread = 0;
        std::deque<CompletionEntry> waiting;
        std::vector<CompletionEntry> writing;

        bool stalled() const { return !waiting.empty() && room() == 0; }
    };

    bool hasCommands(const SubmissionQueue &queue) const;
    /** Returns how many it took. */
    uint32_t startFetch(uint32_t id, uint32_t most);
    void reviewInterrupts();

    Subsystem &parts;
    Arbiter arbiter;
    std::vector<SubmissionQueue> submissions;
    std::vector<CompletionQueue> completions;
};

} // namespace gemflash::nvme
