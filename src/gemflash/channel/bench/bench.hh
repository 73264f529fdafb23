#pragma once

#include <deque>
#include <optional>
#include <tuple>

#include "gemflash/channel/bench/onfi_port.hh"
#include "gemflash/channel/bench/striping.hh"
#include "gemflash/core/pool.hh"

namespace gemflash
{

/**
 * Drives one channel and its dies, with no firmware above. A host posts
 * steps, calls release(), runs the event queue until idle(), and collects.
 * Everything here has standard types, so that both hosts can give it to
 * Python as it is; gemflash.nand is the interface for people.
 */
class Bench : public Process, TransactionSink
{
  public:
    using Numbers = std::vector<uint64_t>;
    /**
     * A step's outcome: violation, media failure, die, plane, block, page,
     * start, end and data.
     */
    using Row = std::tuple<std::string, bool, uint32_t, uint32_t, uint32_t,
                           uint32_t, Time, Time, PageBytes>;

    /** Starts the channel. An empty `traceFile` means no bus trace. */
    Bench(Channel &driven, EventQueue &events, uint64_t seed, bool keepData,
          const std::string &traceFile);

    /**
     * Takes one step, which gives one row. The verbs, with their numbers:
     *
     *   enable WAY | command CODE | address | din | dout BYTES | wait
     *   delay PICOSECONDS
     *   read, program, erase or copyback, each with
     *       DIE PLANE BLOCK PAGE COLUMN BYTES SLC PRIORITY RETRY
     *       SOURCE_PLANE SOURCE_BLOCK SOURCE_PAGE
     *   transfer WRITE OFFSET BYTES STRIPING DEPTH
     *
     * `data` goes with address, din, program and a writing transfer.
     */
    void post(const std::string &verb, const Numbers &numbers,
              const std::string &data);
    /**
     * Lets time pass until the last step has ended and, if `drain`, until
     * every transaction has too.
     */
    void release(bool drain);
    bool idle() const { return !waiting && !(draining && unfinished > 0); }
    /** The rows since the last call. All work must have ended. */
    std::vector<Row> collect();

    Time time() const { return now(); }
    /** The geometry and the address format, by name. */
    std::map<std::string, uint64_t> geometry() const;
    Readings readings();
    void resetStats();

    /** Called when idle() becomes true. */
    std::function<void()> whenIdle;

  private:
    struct Step
    {
        Violation violation = Violation::None;
        bool failed = false;
        uint32_t die = 0;
        PageAddress at;
        Time start = 0;
        Time end = 0;
        PageBytes data;
        bool returnsData = false;
        /** Its transactions that have not finished. */
        size_t parts = 0;
    };

    struct Part : Transaction
    {
        uint32_t id = 0;
        Step *step = nullptr;
    };

    /** A range of bytes, which a scheduler cuts into transactions. */
    struct Transfer
    {
        Step *step;
        bool write;
        uint64_t offset;
        uint64_t bytes;
        Striping order;
        /** It starts when fewer steps than this are under way. */
        uint64_t depth;
    };

    void handle(uint8_t kind, uint32_t argument) override;
    void finished(Transaction &transaction) override;

    void postCycles(Step &step, const std::string &verb, uint64_t number);
    void postTransaction(Step &step, Transaction::Kind kind,
                         const Numbers &numbers);
    void postTransfer(Step &step, const Numbers &numbers);
    void admitTransfers();
    void submit(Step &step, const Transaction &transaction, size_t dataAt);
    void sizeData(Step &step, bool write, uint64_t bytes) const;
    const DieSettings &shape() const { return channel.die(0).settings(); }

    Channel &channel;
    bool keepsData;
    std::optional<BusTrace> trace;
    OnfiPort port;
    /** Dies that ONFI cycles may have left busy or amid a command. */
    std::vector<bool> disturbed;

    std::deque<Step> steps;
    std::deque<Transfer> transfers;
    Pool<Part> parts;
    size_t unfinished = 0;
    bool waiting = false;
    bool draining = false;
};

} // namespace gemflash
