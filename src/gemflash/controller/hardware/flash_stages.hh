#pragma once

#include "gemflash/controller/hardware/hardware.hh"
#include "gemflash/core/index_lists.hh"
#include "gemflash/media/flash_path.hh"

namespace gemflash
{

/**
 * Takes flash operations through the controller's hardware. Down: the
 * firmware and, for a program, its data's transfer and encoding. Up, for a
 * read: decoding, any retries, and its data's transfer.
 */
class FlashStages : public Backend,
                    public TransactionSink,
                    private Process,
                    private TransferClient
{
  public:
    static bool needed(const ControllerSettings &settings,
                       const Hardware &hardware);

    FlashStages(const ControllerSettings &given, const Geometry &shape,
                Hardware &parts, FlashPath &below, EventQueue &events);

    void reportTo(TransactionSink &sink) override { above = &sink; }
    void enqueue(FlashOp &op) override;
    void dispatch() override;
    Die &die(uint32_t index) const override { return path.die(index); }
    void finished(Transaction &transaction) override;

    /** Only while it has no operations. */
    void visit(Archive &archive) { batches.visitOrder(archive); }

  private:
    /** What a batch does next. */
    enum class Step : uint8_t
    {
        Issue,
        Fetch,
        Encode,
        Send,
        /** It waits for an earlier write to its die. */
        Held,
        Judge,
        Deliver,
        Report
    };

    /**
     * Operations of one kind on one die. They reach the channel together, so
     * that it can join their planes. On the way up, a batch is one read.
     */
    struct alignas(CacheLine) Batch
    {
        uint32_t id = 0;
        Step step = Step::Issue;
        uint32_t die = 0;
        boost::container::small_vector<FlashOp *, 1> ops;
    };

    const BlockState &blockOf(const FlashOp &op) const
    {
        return cells[geometry.dieOf(op)]->block(op.at);
    }

    Batch &makeBatch(FlashOp &op, Step step);
    void continueAt(Batch &batch, Step step, Time when);
    void advance(Batch &batch);
    void handle(uint8_t kind, uint32_t id) override;
    void transferred(uint32_t id) override;

    void issue(Batch &batch);
    void fetch(Batch &batch);
    void encode(Batch &batch);
    void sendInOrder(Batch &batch);
    void send(Batch &batch);
    void judge(Batch &batch);
    void deliver(Batch &batch);
    bool readsBadly(const FlashOp &read) const;
    void report(Batch &batch);
    void updateMap(const FlashOp &program);

    const ControllerSettings &settings;
    const Geometry &geometry;
    Hardware &hardware;
    FlashPath &path;
    /** What is read ahead takes the way of any other read to the host. */
    bool cacheOnlyStages;
    /** By die. */
    std::vector<const CellArray *> cells;
    TransactionSink *above = nullptr;

    Pool<Batch> batches;
    /** Those made since the last dispatch. */
    std::vector<Batch *> fresh;
    /** By die: programs and erases, which must reach it in order. */
    IndexLists writes;
};

} // namespace gemflash
