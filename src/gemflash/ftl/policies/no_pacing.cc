#include "gemflash/ftl/pacing_policy.hh"

namespace gemflash
{

namespace
{

/** The host runs until there is no room, and then waits for a whole group. */
class NoPacing : public PacingPolicy
{
  public:
    bool paces() const override { return false; }
    Time admit(Time now, uint64_t, const Pressure &) override { return now; }
};

const bool NoPacingAdded = Registry<PacingPolicy>::add<NoPacing>("none");

} // namespace
} // namespace gemflash
