#pragma once

#include <optional>
#include <tuple>

#include "gemflash/media/flash_path.hh"

namespace gemflash
{

/**
 * Gathers what a timeline shows of one window of time: the dies' operations,
 * and a bus trace that runs only around the window. It has no events, so it
 * cannot change the run.
 */
class Recorder : public FlashObserver
{
  public:
    struct Operation
    {
        uint32_t channel;
        uint32_t die;
        Time started;
        Time finished;
        Transaction::Kind kind;
        FlashOp::Owner owner;
        PageAddress at;
        uint8_t retry;
        Issuer issuer;
    };

    /** As timeline/slices.py has an Operation. */
    using Row = std::tuple<uint32_t, uint32_t, Time, Time, std::string,
                           std::string, uint32_t, uint32_t, uint32_t, uint32_t,
                           std::optional<uint16_t>, uint16_t>;

    /** With no `file`, the channels' bus trace is someone else's. */
    Recorder(const FlashPath &flash, std::string file, Time from, Time until);

    /** Completes the bus trace. Throws RunError if it could not be written. */
    void finish();
    std::vector<Row> rows() const;

    /** The window, which shrinks rather than be incomplete or too large. */
    Time start;
    Time end;
    /** Those that overlap it, or end shortly before. */
    std::vector<Operation> operations;
    /** The count of the others. */
    uint64_t leftOut = 0;

  private:
    void enqueued(const FlashOp &op) override;
    void finished(const FlashOp &op) override;
    void follow(Channel &channel, Time now);
    bool full() const;

    const FlashPath &path;
    std::string busFile;
    std::optional<BusTrace> bus;
    /** Longer than any operation that could straddle the window's edges. */
    Time margin;
    uint64_t seen = 0;
};

} // namespace gemflash
