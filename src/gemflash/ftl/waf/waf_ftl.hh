#pragma once

#include "gemflash/core/pool.hh"
#include "gemflash/ftl/ftl.hh"
#include "gemflash/ftl/stripe.hh"

namespace gemflash
{

/**
 * SSDExplorer's abstraction: no map and no victims. A unit is read where a
 * fill in order would have put it. Every host program is followed on its die
 * by the reads, programs and erases that a write amplification implies.
 */
class WafFtl : public Ftl
{
  public:
    /** Throws InputError for what would need a real FTL. */
    static void check(const FtlSettings &settings, const DieSettings &die,
                      double givenFactor);
    /** The closed form for greedy collection and uniform random writes. */
    static double derivedFactor(const Layout &layout);

    /** A `givenFactor` of 0 stands for the derived one. */
    WafFtl(const FtlSettings &settings, double givenFactor,
           const Layout &shape, Backend &below, FtlClient &above,
           const StartOptions &options);

    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;
    void start(EventQueue &) override {}
    void visitCheckpoint(Archive &archive) override { visit(archive); }

    bool read(Unit unit, uint64_t token) override;
    size_t write(const UnitWrite *units, size_t count) override;
    void trim(Unit) override {}
    void dispatch() override;
    void finished(Transaction &transaction) override;

    bool readOnly() const override { return worn; }
    void park() override {}
    bool busy() const override { return ops.inUse() > 0; }
    void hold(bool) override {}
    bool quiet() const override { return !busy(); }
    std::string describe() const override;

  private:
    /** The host's stream has a die's even groups, and collection's the odd. */
    struct Cursor
    {
        uint32_t group;
        uint32_t offset;
        /** How often it has come back to its first group. */
        uint64_t rounds;
    };

    struct DieState
    {
        Cursor host;
        Cursor collection;
        /** Slots that collection has yet to move. */
        double owed;
    };

    FlashOp &make(Transaction::Kind kind, FlashOp::Owner owner, Slot slot);
    FlashOp &makeProgram(FlashOp::Owner owner, Cursor &cursor);
    uint32_t groupAfter(uint32_t group) const;
    void eraseNextIfFull(Cursor &cursor);
    void collectRow(Cursor &cursor);
    void sendGathered();

    const Layout &layout;
    Backend &backend;
    FtlClient &client;
    double factor;
    Stripe stripe;
    std::vector<DieState> dies;
    uint32_t turn = 0;
    bool worn = false;
    Pool<FlashOp> ops;
    /** A host read that the next unit may still join. */
    FlashOp *gathered = nullptr;
};

} // namespace gemflash
