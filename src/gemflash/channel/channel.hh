#pragma once

#include "gemflash/channel/sequencer.hh"
#include "gemflash/channel/status_monitor.hh"
#include "gemflash/channel/waiting_chains.hh"

namespace gemflash
{

/**
 * A bus with its dies. It takes transactions, and decides whose commands go
 * on the wires: status reads first, then array commands, then data, and
 * within each the oldest.
 */
class Channel : public Process
{
  public:
    explicit Channel(const ChannelSettings &given);

    /** `index` is way * dies per way + die. */
    void attach(uint32_t index, Die &die);
    /** Throws InputError unless every place has a die, all of one shape. */
    void checkWiring() const;
    /**
     * Starts the dies too. `index` is this channel's in its drive. To save
     * time, the dies do not check the reads and programs of a `trusted` user.
     */
    void start(EventQueue &events, TransactionSink &reportTo, uint32_t index,
               uint64_t seed, Contents contents, bool trusted = false);
    void traceTo(BusTrace &trace);

    /** Nothing starts until dispatch(), so that planes can be joined. */
    void enqueue(Transaction &transaction);
    void dispatch();
    size_t outstanding() const { return enqueued - reported; }
    /** Nothing is on the wires, or will be. */
    bool quiet() const { return outstanding() == 0 && !monitor.inRound(); }
    /** Only while quiet(). Includes the dies' cells. */
    void visitCheckpoint(Archive &archive);

    const ChannelSettings &settings() const { return _settings; }
    uint32_t dieCount() const { return dies.size(); }
    Die &die(uint32_t index) const { return *dies[index]; }
    /** For a user who sends ONFI cycles, while no transaction is out. */
    Bus &wires() { return bus; }

    Readings readings();
    /** With each die's, as "dieN.". */
    void readAll(Readings &into, const std::string &prefix);
    /** Does not reset the dies'. */
    void resetStats();
    void setLog(Log *to) { log = to; }

  private:
    enum Event : uint8_t
    {
        DieReady,
        NextPoll,
        Wake,
        IdleRound
    };

    struct Burst
    {
        Chain *chain = nullptr;
        Direction direction = Direction::Out;
        uint32_t bytes = 0;
        /** What is left for after a pause. */
        uint32_t deferred = 0;
        Time start = 0;
        Time length = 0;
        /** Never, between bursts. */
        Time end = Never;
    };

    void handle(uint8_t kind, uint32_t argument) override;
    void deriveStats();
    void countSkippedPolls();
    void settle();
    void settleRound();
    void keepPolling(uint8_t kind, uint32_t argument);
    void report();
    void follow(Chain &chain, Need need);
    void takeObserved();
    void seenReady(Chain &chain);
    void startWork();
    void arbitrate();
    void stir(uint32_t die);
    Chain *takeNext();
    void grant(Chain &chain);
    void sizeBurst(uint32_t bytes);
    void pauseIfWanted();
    void endBurst();
    void pollWhileIdle();
    void wakeAt(Time when);
    void pollAt(Time when);

    ChannelSettings _settings;
    ChannelStats stats;
    Bus bus;
    StatusMonitor monitor;
    std::unique_ptr<SchedulingPolicy> policy;
    TransactionSink *sink = nullptr;
    Log *log = nullptr;

    std::vector<Die *> dies;
    std::vector<Chain> chains;
    std::vector<Sequencer> sequencers;
    /** Dies that may have something new to start. */
    std::vector<uint32_t> stirred;
    WaitingChains commands;
    WaitingChains transfers;
    Chain *paused = nullptr;
    Burst burst;
    /** The bus can be granted from then, though a turn-round may remain. */
    Time freeAt = 0;
    Time lastWake = Never;
    Time lastIdleRound = Never;

    std::vector<Transaction *> finished;
    bool reporting = false;
    uint64_t enqueued = 0;
    uint64_t reported = 0;
    Time statsSince = 0;
};

} // namespace gemflash
