#pragma once

#include "gemflash/core/event_queue.hh"
#include "gemflash/front/nvme/interrupts.hh"

namespace gemflash::nvme
{

struct Subsystem;

/**
 * Interrupt coalescing: delays a vector's interrupt until enough completions
 * have gathered or enough time has passed.
 */
class Coalescer final : public Process
{
  public:
    explicit Coalescer(Subsystem &whole);
    void start(EventQueue &events) { join(events); }

    /** New entries of a completion queue are in host memory. */
    void posted(uint32_t queue, uint16_t vector, uint32_t entries);
    /**
     * `unread` has the vectors with unread completions. The others' pending
     * interrupts are dropped.
     */
    void keepOnly(const Interrupts::Vectors &unread);
    /** Sets the timers again. They do not fire while fetching is stopped. */
    void resume();
    void visit(Archive &archive) { archive(batches); }

  private:
    struct Batch
    {
        uint64_t entries = 0;
        Time deadline = Never;

        void visit(Archive &archive) { archive(entries, deadline); }
    };

    void handle(uint8_t kind, uint32_t vector) override;
    void release(uint16_t vector);

    Subsystem &parts;
    /** By vector. */
    std::vector<Batch> batches;
};

} // namespace gemflash::nvme
