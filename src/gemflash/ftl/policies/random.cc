#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{
namespace
{

/** Any group, as a lower bound for the others. */
class AnyVictim : public VictimPolicy
{
  public:
    size_t choose(const Candidates &candidates) override
    {
        return candidates.random.below(candidates.size());
    }
};

const bool Added = Registry<VictimPolicy>::add<AnyVictim>("random");

} // namespace
} // namespace gemflash
