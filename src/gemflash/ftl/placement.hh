#pragma once

#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/space.hh"

namespace gemflash
{

/** Picks the die for each host write, through the allocation policy. */
class Placement final : private Destinations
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
        uint32_t at = turn;
        uint32_t passed = 0;
        for (; !space.accepts(stripe.dieAt(at)); at = turnAfter(at)) {
            if (++passed == size()) {
                return NoIndex;
            }
        }
        first = passed;
        if (const uint32_t chosen = policy->choose(*this); chosen != passed) {
            if (chosen >= size() || !accepts(chosen)) {
                throw RunError(
                    "the allocation policy chose a die with no room");
            }
            at = turnAt(chosen);
        }
        turn = turnAfter(at);
        return stripe.dieAt(at);
    }

    /** The die that so many writes on will probably go to. */
    uint32_t dieAt(uint32_t position) const
    {
        return stripe.dieAt(turnAt(position));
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
    uint32_t turnAfter(uint32_t at) const
    {
        return at + 1 < size() ? at + 1 : 0;
    }
    uint32_t turnAt(uint32_t position) const
    {
        return (turn + position) % stripe.turns();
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
