// Plans and registers the FTL "waf".

#include <utility>

#include "gemflash/ftl/parts/capacity.hh"
#include "gemflash/ftl/waf/factors.hh"
#include "gemflash/ftl/waf/waf_ftl.hh"

namespace gemflash
{
namespace
{

class WafType : public FtlType
{
  public:
    /** It has the capacity and the map's size of the FTL that it stands for.
     */
    FtlPlan plan(const FtlSetup &setup) const override
    {
        const auto &[settings, geometry, die, channel] = setup;
        FtlPlan plan = planForCollection(setup, 0);
        if (settings.separation != "none" &&
            plan.hostStreams + plan.movingStreams > 2) {
            refuseSetting("ftl.separation",
                          "ftl.mapping waf assumes its amplification; use "
                          "none, or ftl.mapping page");
        }
        plan.sets.clear();
        plan.placement = {};
        plan.movesRealUnits = false;
        if (settings.waf > 0 && settings.waf < 1) {
            refuseSetting("ftl.waf",
                          "the host's own writes count too; use at least 1, "
                          "or 0 to derive it from the spare");
        }
        for (const auto &[key, used] :
             {std::pair{"nand.bad_blocks", die.bad_blocks > 0},
              std::pair{"nand.program_fail_rate", die.program_fail_rate > 0},
              std::pair{"nand.erase_fail_rate", die.erase_fail_rate > 0},
              std::pair{"failure.dies", !settings.failed_dies.empty()},
              std::pair{"ftl.slc_blocks", settings.slc_blocks > 0}}) {
            if (used) {
                refuseSetting(key, "ftl.mapping waf manages no blocks; use 0, "
                                   "or ftl.mapping page");
            }
        }
        plan.unusedSettings = {
            "ftl.stripe_dies", "ftl.parity",     "ftl.credit.period",
            "ftl.gc",          "ftl.allocation", "ftl.gc_idle_blocks",
            "ftl.idle_delay",  "ftl.copyback",   "ftl.wear_leveling",
            "reclaim.retries", "reclaim.reads"};
        return plan;
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        const StartOptions &options = context.options;
        const char *needsMap = options.verify         ? "verify mode"
                               : options.victimPolicy ? "a victim policy"
                               : options.precondition == "empty"
                                   ? "an empty start"
                                   : nullptr;
        if (needsMap) {
            refuseSetting("ftl.mapping",
                          format("waf keeps no map, which %s needs; drop "
                                 "that, or use page",
                                 needsMap));
        }
        const double given = context.settings.waf;
        return std::make_unique<WafFtl>(
            context, given > 0 ? given
                     : context.settings.waf_model == "binomial"
                         ? binomialFactor(context.geometry, context.plan,
                                          context.settings.gc_threshold)
                         : closedFormFactor(context.geometry, context.plan));
    }
};

const bool WafAdded = Registry<FtlType>::add<WafType>("waf");

} // namespace
} // namespace gemflash
