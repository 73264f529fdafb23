#pragma once

#include "gemflash/core/index_map.hh"
#include "gemflash/ftl/parts/allocator.hh"
#include "gemflash/media/starting_state.hh"

namespace gemflash
{

/**
 * Programs each stripe's parity once its last row has been sent, and rebuilds
 * a failed read from the same place in the stripe's other rows. Until all of a
 * stripe is safely in flash, its parity is kept in the controller.
 */
class Parity final : private OpBuilder::ProgramObserver
{
  public:
    Parity(OpBuilder &builder, GroupTable &table, Allocator &space,
           FtlStats &counters);

    /** Works out the parity of the stripes that the start has left begun. */
    void adoptOpenStripes(const StartingState::UnitAt &unitAt);

    /** Of data or of parity. For data, this comes before the map changes. */
    void programEnded(const FlashOp &program);

    /** Starts on a failed read; returns it at once if nothing need be read. */
    FlashOp *rebuild(FlashOp &read, Time now);
    /** Returns the read that was being rebuilt, once that has ended. */
    FlashOp *helperEnded(const FlashOp &helper, Time now);

    /** Only with no operation under way. */
    void visit(Archive &archive) { archive(stripes, openStripes); }

  private:
    struct Stripe
    {
        uint32_t id = 0;
        /** Word lines, of data and parity, that are not yet in flash. */
        uint32_t missing = 0;
        /** For each word line of data, whether it is in flash. */
        std::vector<bool> stored;
        /** In verify mode, the XOR of the rows sent, and of those stored. */
        std::vector<Tag> ofSent;
        std::vector<Tag> ofStored;

        void visit(Archive &archive)
        {
            archive(missing, stored, ofSent, ofStored);
        }
    };

    struct Rebuild
    {
        uint32_t id = 0;
        FlashOp *read = nullptr;
        uint32_t helpers = 0;
    };

    /** Where an operation lies in its stripe. */
    struct Place
    {
        const GroupShape &shape;
        /** The stripe's first slot, which names it, and its offset. */
        Slot key;
        uint32_t start;
        uint32_t inStripe;
    };

    void programSent(const FlashOp &program) override;

    Place placeOf(const FlashOp &op) const;
    Stripe &begin(Slot key, const GroupShape &shape);
    Tag *tagsAt(std::vector<Tag> &row, const Place &place) const;
    void programParity(const FlashOp &last, const Stripe &stripe);
    void sendHelper(Rebuild &rebuild, uint32_t offset, bool ofParity);
    FlashOp *conclude(Rebuild &rebuild, Time now);

    OpBuilder &ops;
    const Geometry &geometry;
    GroupTable &groups;
    Allocator &allocator;
    FtlStats &stats;

    Pool<Stripe> stripes;
    /** From a stripe's first slot to its id, until all of it is in flash. */
    IndexMap<uint32_t> openStripes;
    Pool<Rebuild> rebuilds;
};

} // namespace gemflash
