#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{
namespace
{

/** The group that was filled first. */
class OldestFirst : public VictimPolicy
{
  public:
    size_t choose(const Candidates &candidates) override
    {
        return candidates.oldest();
    }
};

const bool Added = Registry<VictimPolicy>::add<OldestFirst>("fifo");

} // namespace
} // namespace gemflash
