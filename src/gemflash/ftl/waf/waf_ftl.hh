#pragma once

#include "gemflash/ftl/parts/basic_ftl.hh"
#include "gemflash/ftl/parts/write_order.hh"

namespace gemflash
{

/**
 * SSDExplorer's abstraction: no map and no victims. A unit is read where a
 * fill in order would have put it. Every host program is followed in its
 * domain by the reads, programs and erases that a write amplification implies.
 */
class WafFtl final : public BasicFtl
{
  public:
    WafFtl(const FtlContext &context, double amplification);

    void precondition(const StartOptions &options) override;
    void visit(Archive &archive) override;
    void visitCheckpoint(Archive &archive) override { visit(archive); }

    bool read(Unit unit, uint64_t token, Issuer issuer) override;
    size_t write(const UnitWrite *units, size_t count) override;
    void trim(Unit) override {}
    void trimRange(Unit, Unit) override {}
    void finished(Transaction &transaction) override;

  private:
    /**
     * Where a write point programs next. The host's goes round a domain's even
     * groups, and collection's round the odd ones.
     */
    struct Cursor
    {
        uint32_t group;
        uint32_t offset;
        /** How often it has come back to its first group. */
        uint64_t rounds;

        void visit(Archive &archive) { archive(group, offset, rounds); }
    };

    struct Domain
    {
        Cursor host;
        Cursor collection;
        /** Slots that collection has yet to move. */
        double owed;

        void visit(Archive &archive) { archive(host, collection, owed); }
    };

    /** It refuses verify mode. */
    void offerStartingTags() const override {}
    FlashOp &makeProgram(FlashOp::Owner owner, Cursor &cursor);
    uint32_t groupAfter(uint32_t group) const;
    void eraseNextIfFull(Cursor &cursor);
    void collectRow(Cursor &cursor);

    double factor;
    WriteOrder order;
    std::vector<Domain> domains;
    uint32_t turn = 0;
};

} // namespace gemflash
