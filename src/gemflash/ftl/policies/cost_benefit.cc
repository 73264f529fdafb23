#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{
namespace
{

/** The most age * (1 - u) / 2u, where u is the valid share. */
class CostBenefit : public VictimPolicy
{
  public:
    size_t choose(const Candidates &candidates) override
    {
        size_t best = 0;
        double bestScore = -1;
        for (size_t i = 0; i < candidates.size(); ++i) {
            const Candidate one = candidates[i];
            if (one.valid == 0) {
                return i;
            }
            const double score =
                double(one.age + 1) * (one.capacity - one.valid) / one.valid;
            if (score > bestScore) {
                best = i;
                bestScore = score;
            }
        }
        return best;
    }
};

const bool Added = Registry<VictimPolicy>::add<CostBenefit>("cost-benefit");

} // namespace
} // namespace gemflash
