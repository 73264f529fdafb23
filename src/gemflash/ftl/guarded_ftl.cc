#include "gemflash/ftl/guarded_ftl.hh"

#include <utility>

#include "gemflash/core/event_queue.hh"
#include "gemflash/core/index_map.hh"

namespace gemflash
{
namespace
{

/** Passes on an FTL's reports, if each answers something that was asked. */
class CheckedClient final : public FtlClient
{
  public:
    explicit CheckedClient(const FtlContext &context)
        : client(context.client), title(context.plan.title),
          sectors(context.options.verify ? context.geometry.unitSectors : 0)
    {}

    void expectRead(Unit unit, uint64_t token)
    {
        ++reads.at(keyOf(unit, token));
    }
    void expectWrite(uint32_t token, bool expected)
    {
        writes.resize(std::max(writes.size(), size_t(token) + 1));
        writes[token] = expected;
    }

    void unitsRead(const FlashOp &read) override
    {
        for (uint32_t i = 0; i < std::max(read.count, 1U); ++i) {
            const uint64_t key = keyOf(read.unit + i, read.token);
            if (!reads.find(key)) {
                refuse(format("reported a read of unit %lu that nobody awaits",
                              read.unit.value + i));
            }
            if (--reads.at(key) == 0) {
                reads.erase(key);
            }
        }
        if (read.count == 0 ||
            read.tags.size() < size_t(read.count) * sectors) {
            refuse(format("reported a read of unit %lu without its data",
                          read.unit.value));
        }
        checkNotAsked();
        client.unitsRead(read);
    }

    bool isCurrent(uint32_t token) const override
    {
        checkToken(token);
        return client.isCurrent(token);
    }

    void unitWritten(uint32_t token, const FlashOp &program) override
    {
        checkToken(token);
        checkNotAsked();
        writes[token] = false;
        client.unitWritten(token, program);
    }

    void writesChanged() override
    {
        checkNotAsked();
        client.writesChanged();
    }

    uint32_t requestsInDrive() const override
    {
        return client.requestsInDrive();
    }

    [[noreturn]] void refuse(const std::string &deed) const
    {
        throw RunError(title + " " + deed);
    }

    /** The client is in a call to the FTL, and cannot take a report. */
    bool asked = false;

  private:
    static uint64_t keyOf(Unit unit, uint64_t token)
    {
        return scramble(scramble(token) + unit.value) >> 1;
    }

    void checkToken(uint32_t token) const
    {
        if (token >= writes.size() || !writes[token]) {
            refuse(
                format("named the write %u, which it does not hold", token));
        }
    }

    void checkNotAsked() const
    {
        if (asked) {
            refuse("reported from within read(), write() or trim(); report "
                   "from finished(), or from an event");
        }
    }

    FtlClient &client;
    const std::string &title;
    /** The tags of a unit. */
    uint32_t sectors;
    /** How many reads are awaited, by unit and token. */
    IndexMap<uint32_t> reads;
    /** By token. */
    std::vector<bool> writes;
};

class GuardedFtl final : public Ftl
{
  public:
    GuardedFtl(const FtlType &type, const FtlContext &given)
        : plan(given.plan), slots(given.geometry.slots), checked(given),
          ftl(type.make({given.settings, given.geometry, given.plan,
                         given.backend, checked, given.lookahead,
                         given.options, given.hostMemory}))
    {
        if (!ftl) {
            checked.refuse("made no FTL");
        }
        ftl->stats.checkNames(plan.title);
    }

    Ftl &worker() override { return *ftl; }

    bool read(Unit unit, uint64_t token, Issuer issuer) override
    {
        const bool follows = ask<&Ftl::read>(unit, token, issuer);
        if (follows) {
            checked.expectRead(unit, token);
        }
        return follows;
    }

    Unit readRun(Unit first, Unit end, uint64_t token, Issuer issuer) override
    {
        const Unit next = ask<&Ftl::readRun>(first, end, token, issuer);
        if (next < first || end < next) {
            checked.refuse(format("chose to stop at unit %lu, in a read of "
                                  "%lu until %lu",
                                  next.value, first.value, end.value));
        }
        for (; first < next; first = first + 1) {
            checked.expectRead(first, token);
        }
        return next;
    }

    Slot slotOf(Unit unit) const override
    {
        const Slot slot = call<&Ftl::slotOf>(unit);
        if (slot != Unmapped && slot.value >= slots) {
            checked.refuse(format("chose slot %lu for unit %lu, of %lu slots",
                                  slot.value, unit.value, slots));
        }
        return slot;
    }

    uint32_t streamOf(Unit unit, Issuer issuer) override
    {
        const uint32_t stream = ask<&Ftl::streamOf>(unit, issuer);
        if (stream >= plan.streams()) {
            checked.refuse(format("chose stream %u, of the %u in its plan",
                                  stream, plan.streams()));
        }
        return stream;
    }

    size_t write(const UnitWrite *units, size_t count) override
    {
        for (size_t i = 0; i < count; ++i) {
            checked.expectWrite(units[i].token, true);
        }
        const size_t taken = ask<&Ftl::write>(units, count);
        if (taken > count) {
            checked.refuse(format("chose to take %zu units, of %zu offered",
                                  taken, count));
        }
        for (size_t i = taken; i < count; ++i) {
            checked.expectWrite(units[i].token, false);
        }
        return taken;
    }

    void start(EventQueue &events) override
    {
        const size_t others = events.members();
        call<&Ftl::start>(events);
        events.blameMembers(others, plan.title);
    }

    std::string describe() const override
    {
        return plan.title + " says that " + call<&Ftl::describe>();
    }

    // The rest only passes through.
    void precondition(const StartOptions &options) override
    {
        call<&Ftl::precondition>(options);
    }
    void visit(Archive &archive) override { call<&Ftl::visit>(archive); }
    void age(AgeingLoad &load) override { call<&Ftl::age>(load); }
    void visitCheckpoint(Archive &archive) override
    {
        call<&Ftl::visitCheckpoint>(archive);
    }
    bool pacesWrites() const override { return call<&Ftl::pacesWrites>(); }
    Time admit(uint32_t set, uint64_t units, double backlog) override
    {
        return ask<&Ftl::admit>(set, units, backlog);
    }
    void grantHostMemory(uint64_t bytes) override
    {
        ask<&Ftl::grantHostMemory>(bytes);
    }
    uint64_t slotsLeftFor(uint16_t placement) const override
    {
        return call<&Ftl::slotsLeftFor>(placement);
    }
    void renewUnitOf(uint16_t placement) override
    {
        ask<&Ftl::renewUnitOf>(placement);
    }
    void trim(Unit unit) override { ask<&Ftl::trim>(unit); }
    void trimRange(Unit first, Unit end) override
    {
        ask<&Ftl::trimRange>(first, end);
    }
    void dispatch() override { call<&Ftl::dispatch>(); }
    void finished(Transaction &ended) override { call<&Ftl::finished>(ended); }
    bool readOnly() const override { return call<&Ftl::readOnly>(); }
    DriveHealth health() const override { return call<&Ftl::health>(); }
    uint64_t freeGroups() const override { return call<&Ftl::freeGroups>(); }
    void park() override { call<&Ftl::park>(); }
    bool busy() const override { return call<&Ftl::busy>(); }
    void hold(bool held) override { call<&Ftl::hold>(held); }
    bool quiet() const override { return call<&Ftl::quiet>(); }

  private:
    template <auto Function, class... Arguments>
    std::invoke_result_t<decltype(Function), Ftl &, Arguments...>
    call(Arguments &&...arguments) const
    {
        return blaming(plan.title,
                       [&] { return (*ftl.*Function)(arguments...); });
    }

    /** The same, for a call within which the FTL must not report. */
    template <auto Function, class... Arguments>
    std::invoke_result_t<decltype(Function), Ftl &, Arguments...>
    ask(Arguments &&...arguments)
    {
        checked.asked = true;
        const std::unique_ptr<bool, void (*)(bool *)> afterwards(
            &checked.asked, [](bool *asked) { *asked = false; });
        return call<Function>(arguments...);
    }

    const FtlPlan &plan;
    uint64_t slots;
    CheckedClient checked;
    std::unique_ptr<Ftl> ftl;
};

class GuardedType final : public FtlType
{
  public:
    GuardedType(std::unique_ptr<FtlType> guarded, std::string name)
        : type(std::move(guarded)), title(std::move(name))
    {}

    bool spansDies() const override
    {
        return blaming(title, [this] { return type->spansDies(); });
    }

    StripeLayout striping(const FtlSettings &settings) const override
    {
        return blaming(title, [&] { return type->striping(settings); });
    }

    FtlPlan plan(const FtlSetup &setup) const override
    {
        FtlPlan made = blaming(title, [&] { return type->plan(setup); });
        if (made.hostUnits == 0 || made.hostUnits > made.units ||
            made.units > setup.geometry.slots || made.hostStreams == 0 ||
            made.map.unitsPerEntry == 0) {
            throw RunError(format(
                "%s chose a plan with hostUnits %lu and units %lu, on %lu "
                "slots; those must not fall, and no count may be 0",
                title.c_str(), made.hostUnits, made.units,
                setup.geometry.slots));
        }
        if (made.zones.count > 0) {
            throw RunError(title + " chose a plan with zones, which only an "
                                   "FTL that ships may have");
        }
        made.title = title;
        return made;
    }

    std::unique_ptr<Ftl> make(const FtlContext &context) const override
    {
        return blaming(title, [&] {
            return std::make_unique<GuardedFtl>(*type, context);
        });
    }

    uint64_t memoryBytes(const Geometry &geometry, const FtlPlan &plan,
                         uint64_t writes,
                         uint64_t distinctUnits) const override
    {
        return blaming(title, [&] {
            return type->memoryBytes(geometry, plan, writes, distinctUnits);
        });
    }

  private:
    std::unique_ptr<FtlType> type;
    std::string title;
};

} // namespace

std::unique_ptr<FtlType>
guardedType(std::unique_ptr<FtlType> type, std::string title)
{
    return std::make_unique<GuardedType>(std::move(type), std::move(title));
}

} // namespace gemflash
