#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{
namespace
{

/** The group with the least to move. */
class Greedy : public VictimPolicy
{
  public:
    size_t choose(const Candidates &candidates) override
    {
        return candidates.fewestValid();
    }
};

const bool Added = Registry<VictimPolicy>::add<Greedy>("greedy");

} // namespace
} // namespace gemflash
