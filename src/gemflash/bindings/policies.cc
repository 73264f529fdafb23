#include "gemflash/bindings/module.hh"
#include "gemflash/cache/eviction_policy.hh"
#include "gemflash/channel/scheduling_policy.hh"
#include "gemflash/controller/retry_policy.hh"
#include "gemflash/controller/tenant_scheduler.hh"
#include "gemflash/ftl/allocation_policy.hh"
#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/pacing_policy.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{
namespace
{

/** The names of each kind, as extension/kinds.py has them. */
std::map<std::string, std::vector<std::string>>
namesByKind(const SettingTexts &texts)
{
    return {{"victim", Registry<VictimPolicy>::namesWith(texts)},
            {"allocation", Registry<AllocationPolicy>::namesWith(texts)},
            {"separation", Registry<SeparationPolicy>::namesWith(texts)},
            {"pacing", Registry<PacingPolicy>::namesWith(texts)},
            {"eviction", Registry<EvictionPolicy>::namesWith(texts)},
            {"scheduler", Registry<TenantScheduler>::namesWith(texts)},
            {"retry", Registry<RetryPolicy>::namesWith(texts)},
            {"channel", Registry<SchedulingPolicy>::namesWith(texts)},
            {"ftl", Registry<FtlType>::namesWith(texts)}};
}

void
bindPolicies(py::module_ &module)
{
    module.def("policies", namesByKind, py::arg("settings") = SettingTexts());
    module.def("mappings", &Registry<FtlType>::names);
    module.def("victim_policies", &Registry<VictimPolicy>::names);
    module.def("allocation_policies", &Registry<AllocationPolicy>::names);
    module.def("scheduling_policies", &Registry<SchedulingPolicy>::names);
}

const bool Added = addBindings(bindPolicies);

} // namespace
} // namespace gemflash
