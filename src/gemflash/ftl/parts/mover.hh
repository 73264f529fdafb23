#pragma once

#include <optional>

#include "gemflash/ftl/ftl.hh"
#include "gemflash/ftl/parts/allocator.hh"
#include "gemflash/ftl/parts/search_cost.hh"
#include "gemflash/media/op_builder.hh"

namespace gemflash
{

/** Says where the contents of one slot of a new row come from. */
struct Move
{
    enum class Source : uint8_t
    {
        /** The offset `from` of the old group, read over the channel. */
        Read,
        /** The same, but it stays inside the die. */
        Copyback,
        Host,
        /** The slot is padded. */
        Nothing
    };

    Move(Unit moved, uint32_t offset, Source how, Issuer who = DriveItself)
        : unit(moved), from(offset), issuer(who), source(how)
    {}

    Unit unit;
    uint32_t from;
    Issuer issuer;
    Source source;
    /** The group to read, unless that is the one which start() names. */
    uint32_t group = NoIndex;
};

/**
 * Copies units within one domain, up to a row at a time: it reads them from
 * old groups, and then programs them at a write point. Its owner lists the
 * moves, passes on the ends of its operations, and updates the map. Each
 * program's members have their offsets in the old group as tokens.
 */
class Mover
{
  public:
    /** What the movers and erasers of one FTL share. */
    struct Tools
    {
        OpBuilder &ops;
        GroupTable &groups;
        Allocator &allocator;
        FtlStats &stats;
        uint32_t writePoint;
        Transaction::Priority priority;
    };

    /** Its operations have `number` as their worker. */
    Mover(const Tools &shared, uint32_t ofDomain, uint32_t number = 0)
        : writePoint(shared.writePoint), tools(shared), domain(ofDomain),
          worker(number)
    {}

    /** The next row's slots, in order. They must fit Allocator::peek(). */
    std::vector<Move> moves;
    /** Where they go. It starts as that of the tools. */
    uint32_t writePoint;
    /** Adds the host's data to `moves`. */
    void addFromHost(const UnitWrite &write);

    /**
     * For one of several movers that share a write point: takes the room for
     * `moves` before start(). It then programs only when told to, as a block's
     * pages must be programmed in order.
     */
    void takeRoomAhead();
    /** It has taken room ahead, and its reads have ended. */
    bool awaitsTurn() const { return ahead && outstanding == 0; }
    void programRow();

    /** `oldGroup` is read for those moves that name no group. */
    void start(uint32_t oldGroup = NoIndex, SearchCost *search = nullptr);
    bool busy() const { return outstanding > 0; }
    void readEnded(const FlashOp &read);
    /** Follows any change to the map. True once the row's last has ended. */
    bool programEnded(const FlashOp &program);

    /** Calls `visit` with each move that one of its reads serves. */
    template <class Visitor>
    void forEachMove(const FlashOp &read, Visitor visit) const
    {
        for (size_t i = uint32_t(read.token); i < read.token >> 32; ++i) {
            visit(moves[i]);
        }
    }

  private:
    Tag *tagsOf(size_t move)
    {
        return &tags[move * tools.ops.geometry.unitSectors];
    }

    const Tools &tools;
    uint32_t domain;
    uint32_t worker;
    /** The room that it has taken ahead, until it programs it. */
    std::optional<Extent> ahead;
    uint32_t source = NoIndex;
    uint32_t outstanding = 0;
    /** In verify mode, the row's contents between its reads and programs. */
    std::vector<Tag> tags;
};

} // namespace gemflash
