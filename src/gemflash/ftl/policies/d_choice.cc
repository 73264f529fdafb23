#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{
namespace
{

/** Greedy among a few groups drawn at random. */
class DChoice : public VictimPolicy, SettingGroup
{
  public:
    using SettingGroup::SettingGroup;

    size_t choose(const Candidates &candidates) override
    {
        size_t best = candidates.random.below(candidates.size());
        for (uint32_t drawn = 1; drawn < draws; ++drawn) {
            const size_t other = candidates.random.below(candidates.size());
            if (candidates[other].valid < candidates[best].valid) {
                best = other;
            }
        }
        return best;
    }

  private:
    GEMFLASH_SETTING(count, draws, "ftl.d_choice.d", "8", "1..1000000",
                     "Groups that d-choice draws for each victim")
};

const bool Added = Registry<VictimPolicy>::add<DChoice>("d-choice");

} // namespace
} // namespace gemflash
