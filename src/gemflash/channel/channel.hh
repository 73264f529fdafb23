#pragma once

#include "gemflash/channel/arbiter.hh"
#include "gemflash/channel/express/express_path.hh"

namespace gemflash
{

/**
 * A bus with its dies. It takes transactions, and reports each as it ends.
 *
 * Its alarm wakes it whenever something may have to be decided. It then takes
 * in what has ended, reports what has finished, grants the bus and sets the
 * alarm again. What has ended is judged from the time, so an early alarm does
 * no harm. The decisions are Arbiter's or, where it applies, ExpressPath's.
 */
class Channel final : public Process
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
    /** Replaces the sink that start() was given. */
    void reportTo(TransactionSink &to) { sink = &to; }
    /** Records every cycle from now on, which takes the long way. */
    void traceTo(BusTrace &trace);
    /**
     * While the log is enabled, the channel takes the long way, on which its
     * own lines and its dies' come at their true times. It sees a change when
     * it next acts.
     */
    void setLog(Log *to);

    /** Nothing starts until dispatch(), so that planes can be joined. */
    void enqueue(Transaction &transaction);
    void dispatch();
    /** False if dispatch() would do nothing. */
    bool needsDispatch() const
    {
        // A channel that is reporting goes on to grant the bus by itself.
        return (traffic.mayStartWork() || alarmAt == now()) && !reporting;
    }
    size_t outstanding() const { return enqueued - reported; }
    /** When the last transaction ended. */
    Time lastActivity() const { return lastFinished; }
    /** Nothing is on the wires, or will be. */
    bool quiet() const
    {
        return outstanding() == 0 && !traffic.monitor.inRound();
    }
    /** Only while quiet(). Includes the dies' cells. */
    void visitCheckpoint(Archive &archive)
    {
        traffic.visitCheckpoint(archive);
    }

    const ChannelSettings &settings() const { return _settings; }
    uint32_t dieCount() const { return dieTotal; }
    Die &die(uint32_t index) const { return *dies[index]; }
    /** For a user who sends ONFI cycles, while no transaction is out. */
    Bus &wires() { return traffic.bus; }

    /**
     * The express path tells dies of some steps late. Call this before reading
     * a die's statistics other than through the channel.
     */
    void updateDies();
    /** Since its dies' statistics were reset. */
    uint64_t bytesProgrammed();
    Readings readings();
    /** Its own readings, and each die's under "dieN.". */
    void readAll(Readings &into, const std::string &prefix);
    /** Does not reset the dies'. */
    void resetStats();
    /** Its own, and each die's. */
    void resetAll();

  private:
    Time ring(Time now) override;
    void handle(uint8_t kind, uint32_t argument) override;
    void act();
    void report();
    Time arbitrate(Time now);

    void followLog();
    void useExpress(bool wanted);
    void updateStats();
    double idleTime() const;

    /** An alarm for any time before this would have rung already. */
    Time rungBefore() const { return now() + wouldHaveRung(now()); }

    void wakeAt(Time when)
    {
        alarmAt = when;
        setAlarm(when);
    }

    void wakeBy(Time when)
    {
        if (when < alarmAt) {
            wakeAt(when);
        }
    }

    /** Whether the express path suits this channel, and whether it is on. */
    bool expressFits = false;
    bool onExpress = false;
    bool reporting = false;
    uint32_t dieTotal;
    Time alarmAt = Never;
    uint64_t enqueued = 0;
    uint64_t reported = 0;
    Time lastFinished = 0;
    TransactionSink *sink = nullptr;
    Log *log = nullptr;

    ChannelSettings _settings;
    Traffic traffic;
    ExpressPath express{traffic};
    Arbiter arbiter{traffic};
    std::vector<Die *> dies;
    Time statsSince = 0;
};

} // namespace gemflash
