#pragma once

#include "gemflash/ftl/ftl_type.hh"
#include "gemflash/ftl/parts/mapping.hh"
#include "gemflash/ftl/parts/write_point.hh"
#include "gemflash/ftl/separation_policy.hh"

namespace gemflash
{

/** Asks the separation policy for streams, and gives each a write point. */
class Separator
{
  public:
    // The first write points. Those of any further streams follow.
    static constexpr uint32_t HostPoint = 0;
    static constexpr uint32_t CollectionPoint = 1;
    static constexpr uint32_t SlcPoint = 2;

    /** Sets the plan's counts of streams. Throws InputError. */
    static void planStreams(const FtlSettings &settings, FtlPlan &plan);

    Separator(const FtlContext &context, const Mapping &maps,
              GroupTable &table, FtlStats &stats);

    /** For the Allocator. */
    std::vector<WritePoint> writePoints() const;
    uint32_t pointOf(uint32_t stream) const { return points[stream]; }

    bool sortsHostData() const { return plan.hostStreams > 1; }
    bool sortsMoves() const { return plan.movingStreams > 1; }

    uint32_t streamForHost(Unit unit, Issuer issuer);
    /** Counts from the first of collection's streams. */
    uint32_t streamForMove(Unit unit, uint32_t victim);
    /** Leaves only the candidates that the policy finds ripe. */
    void narrow(Candidates &candidates)
    {
        if (points.size() > 2 && plan.placement.handles == 0) {
            keepRipe(candidates);
        }
    }

    /** An image has the policy's state too, as ageing has built that up. */
    void visit(Archive &archive);

    const FtlPlan &plan;

  private:
    uint32_t streamOf(uint32_t group) const;
    uint32_t choose(Placing data, uint32_t oldGroup);
    void keepRipe(Candidates &candidates);

    const Geometry &geometry;
    const Mapping &mapping;
    GroupTable &groups;
    Chosen<SeparationPolicy> policy;
    /** By stream; and by write point, its stream. */
    std::vector<uint32_t> points;
    std::vector<uint32_t> streams;
    std::vector<double> ripeness;
    std::vector<uint32_t> narrowed;
};

} // namespace gemflash
