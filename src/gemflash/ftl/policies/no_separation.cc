#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{
namespace
{

/** One stream for the host, and one for what collection moves. */
class NoSeparation : public SeparationPolicy
{
  public:
    uint32_t choose(const Placing &data) override { return data.moving; }
};

const bool Added = Registry<SeparationPolicy>::add<NoSeparation>("none");

} // namespace
} // namespace gemflash
