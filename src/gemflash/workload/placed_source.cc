#include "gemflash/workload/placed_source.hh"

namespace gemflash
{

PlacedSource::PlacedSource(std::shared_ptr<Source> plain, const JobConfig &job,
                           const PlacementLayout &drive, Random draws)
    : source(std::move(plain)), atRandom(job.fdp_pli_select == "random"),
      random(draws)
{
    const uint32_t offered = drive.handles * drive.groups;
    const char *key = job.plids.empty() ? "fdp_pli" : "plids";
    if (!job.plids.empty() && !job.fdp_pli.empty()) {
        refuseSetting(key, "fdp_pli is set too; keep one");
    }
    std::string list = job.fdp_pli + job.plids;
    if (list.empty()) {
        list = format("0-%u", std::max(offered, 1U) - 1);
    }
    for (const std::string &entry : partsOf(list, ',')) {
        const std::vector<std::string> ends = partsOf(entry, '-');
        const uint32_t first = setting::count({ends.front(), key, "0..16383"});
        const uint32_t last = setting::count({ends.back(), key, "0..16383"});
        if (ends.size() > 2 || last < first) {
            refuseSetting(key, "cannot read '" + entry +
                                   "'; write a list such as 0,2-4");
        }
        for (uint32_t index = first; index <= last; ++index) {
            // With no handles it is still a hint, for a separation policy.
            placements.push_back(index < offered ? drive.placementAt(index)
                                 : offered > 0   ? Issuer::UnknownPlacement
                                                 : index);
        }
    }
}

bool
PlacedSource::next(TimedCommand &into)
{
    const bool more = source->next(into);
    if (more && into.command.op == Op::Write) {
        into.command.issuer.placement =
            placements[atRandom ? random.below(placements.size())
                                : turn++ % placements.size()];
    }
    return more;
}

Rehearsal
PlacedSource::rehearsal() const
{
    Rehearsal own = source->rehearsal();
    if (own.commands) {
        const auto placed = std::make_shared<PlacedSource>(*this);
        placed->source = own.commands;
        own.commands = placed;
    }
    return own;
}

} // namespace gemflash
