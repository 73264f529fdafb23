// Policies that act on what only their seam can see, and count it.

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{
namespace
{

/** A stream for each tenant, or hint, of the first two. */
class ByIssuer : public SeparationPolicy
{
  public:
    uint32_t hostStreams() const override { return 2; }

    uint32_t choose(const Placing &data) override
    {
        hinted += data.issuer.placement == 1;
        unmapped += data.stream == NoIndex;
        oldest.raiseTo(data.age);
        return (data.issuer.tenant | data.issuer.placement) & 1;
    }

  private:
    Counter hinted{&stats, "hinted", "Units with the hint 1"};
    Counter unmapped{&stats, "unmapped", "Units that had no old copy"};
    Counter oldest{&stats, "oldest", "The greatest age"};
};

/** Collects only when it must, or ahead while the host is idle. */
class WhileIdle : public PacingPolicy
{
  public:
    bool watchesHost() const override { return true; }

    bool collects(const Pressure &domain) const override
    {
        return domain.idleFor > 0 &&
               domain.shortfall > -2.0 * domain.groupSlots;
    }

    Time admit(Time now, uint64_t, const Pressure &drive) override
    {
        deepest.raiseTo(drive.requests);
        return now;
    }

  private:
    Counter deepest{&stats, "deepest", "The most requests in the drive"};
};

/** The built-in page FTL, which then runs behind an extension's guard. */
class GuardedPages : public FtlType
{
  public:
    FtlPlan plan(const FtlSetup &setup) const override
    {
        return pages->plan(setup);
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return pages->make(context);
    }

  private:
    std::unique_ptr<FtlType> pages =
        Registry<FtlType>::make("ftl.mapping", "page", {});
};

const bool Added = Registry<FtlType>::add<GuardedPages>("guarded-pages") &&
                   Registry<SeparationPolicy>::add<ByIssuer>("by-issuer") &&
                   Registry<PacingPolicy>::add<WhileIdle>("while-idle");

} // namespace
} // namespace gemflash
