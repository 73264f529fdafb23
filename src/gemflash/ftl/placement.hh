#pragma once

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/space.hh"

namespace gemflash
{

/** Picks the die for each host write, through the allocation policy. */
class Placement : private Destinations
{
  public:
    Placement(const FtlSettings &settings, const Layout &layout,
              const Space &tables, const std::vector<uint32_t> &dieLoads)
        : stripe(layout, settings.allocation_order), space(tables),
          loads(dieLoads),
          policy(Registry<AllocationPolicy>::make(
              "ftl.allocation", settings.allocation, settings.texts()))
    {}

    /** NoIndex if no die has room. */
    uint32_t nextDie()
    {
        if (!accepts(0) && !space.anyAccepts()) {
            return NoIndex;
        }
        const uint32_t position = policy->choose(*this);
        if (position >= size() || !accepts(position)) {
            throw RunError("the allocation policy chose a die with no room");
        }
        const uint32_t die = dieAt(position);
        turn = (turn + position + 1) % stripe.turns();
        return die;
    }

    void visit(Archive &archive)
    {
        archive(turn);
        // The number of turns follows from settings that may have changed.
        turn %= size();
    }

    void visitPolicy(Archive &archive, const std::string &name)
    {
        archive.section(name, [this](Archive &own) { policy->visit(own); });
    }

  private:
    uint32_t dieAt(uint32_t position) const
    {
        return stripe.dieAt((turn + position) % stripe.turns());
    }
    uint32_t size() const override { return stripe.turns(); }
    bool accepts(uint32_t position) const override
    {
        return space.accepts(dieAt(position));
    }
    uint32_t load(uint32_t position) const override
    {
        return loads[dieAt(position)];
    }

    Stripe stripe;
    const Space &space;
    const std::vector<uint32_t> &loads;
    std::unique_ptr<AllocationPolicy> policy;
    uint32_t turn = 0;
};

} // namespace gemflash
