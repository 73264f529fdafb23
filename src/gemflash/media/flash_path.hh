#pragma once

#include "gemflash/channel/channel.hh"
#include "gemflash/media/backend.hh"
#include "gemflash/media/data_owners.hh"

namespace gemflash
{

/** Sees each operation go to its channel and come back. */
class FlashObserver
{
  public:
    virtual ~FlashObserver() = default;
    virtual void enqueued(const FlashOp &op) = 0;
    virtual void finished(const FlashOp &op) = 0;
};

/** Carries operations to their channels, and the results back. */
class FlashPath : public Backend, private TransactionSink
{
  public:
    explicit FlashPath(uint32_t count) : channels(count) {}

    void attach(uint32_t index, Channel &channel);
    /** Throws InputError unless all channels are there, and of one shape. */
    void checkWiring() const;
    void start(EventQueue &events, const Geometry &geometry, uint64_t seed,
               bool verify);
    /** These come after start(). */
    void reportTo(TransactionSink &above) override;
    void showTo(FlashObserver &one);
    void chargeTo(DataOwners &those);
    /** From now on load() gives each die's operations, queued or running. */
    void countLoads();
    uint32_t load(uint32_t die) const { return loads[die]; }

    void enqueue(FlashOp &op) override;
    void dispatch() override;
    Die &die(uint32_t index) const override;

    const std::vector<Channel *> &all() const { return channels; }
    uint32_t dieCount() const
    {
        return channels.size() * channels.front()->dieCount();
    }
    /** By the dies, since their statistics were reset. */
    uint64_t bytesProgrammed() const;
    /** The operations of each kind since the first chargeTo(), never reset. */
    uint64_t programsSent = 0;
    uint64_t erasesSent = 0;
    /** When the last operation ended. */
    Time lastActivity() const;
    /** No channel has an operation under way. */
    bool quiet() const;
    /** What the channels hold, as clauses to follow a stall's explanation. */
    std::string describe() const;

  private:
    void note(const FlashOp &op);
    uint32_t &loadAt(const FlashOp &op)
    {
        return loads[op.channel * channels.front()->dieCount() + op.die];
    }
    /** The results come back through here only if someone wants them. */
    void finished(Transaction &transaction) override;

    std::vector<Channel *> channels;
    TransactionSink *sink = nullptr;
    FlashObserver *observer = nullptr;
    std::vector<DataOwners *> owners;
    std::vector<uint32_t> loads;
    /** Any of those three is in use. */
    bool watched = false;
    /** Those that the next dispatch must wake. */
    std::vector<Channel *> stirred;
};

} // namespace gemflash
