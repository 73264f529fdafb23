#include "gemflash/media/flash_path.hh"

namespace gemflash
{

void
FlashPath::attach(uint32_t index, Channel &channel)
{
    if (index >= channels.size()) {
        refuseSetting("geometry.channels",
                      format("the controller has no place for channel %u; "
                             "use at least %u",
                             index, index + 1));
    }
    channels[index] = &channel;
}

void
FlashPath::checkWiring() const
{
    for (const Channel *channel : channels) {
        if (!channel) {
            refuseSetting("geometry.channels",
                          format("the controller needs %zu channels; connect "
                                 "them all, or lower the count",
                                 channels.size()));
        }
        channel->checkWiring();
        const Channel &first = *channels.front();
        if (channel->settings().ways != first.settings().ways ||
            channel->settings().dies != first.settings().dies) {
            refuseSetting("geometry.ways",
                          "two channels differ in their ways or dies; give "
                          "all the same");
        }
        first.die(0).settings().checkSameShape(channel->die(0).settings());
    }
}

void
FlashPath::start(EventQueue &events, const Geometry &geometry, uint64_t seed,
                 bool verify)
{
    for (uint32_t i = 0; i < channels.size(); ++i) {
        channels[i]->start(events, *this, i, seed,
                           verify ? Contents::Tags : Contents::Nothing,
                           !verify);
    }
    if (!geometry.isHuge()) {
        std::vector<CellArray *> cells(geometry.dies);
        for (uint32_t index = 0; index < geometry.dies; ++index) {
            cells[index] = &die(index).cells();
        }
        CellArray::makeDense(cells);
    }
}

void
FlashPath::reportTo(TransactionSink &above)
{
    sink = &above;
    for (Channel *channel : channels) {
        channel->reportTo(observer || !loads.empty() ? *this : above);
    }
}

void
FlashPath::showTo(FlashObserver &one)
{
    observer = &one;
    watched = true;
    reportTo(*sink);
}

void
FlashPath::chargeTo(DataOwners &those)
{
    if (std::find(owners.begin(), owners.end(), &those) == owners.end()) {
        owners.push_back(&those);
    }
    watched = true;
}

void
FlashPath::countLoads()
{
    loads.resize(dieCount());
    watched = true;
    reportTo(*sink);
}

uint64_t
FlashPath::bytesProgrammed() const
{
    uint64_t bytes = 0;
    for (Channel *channel : channels) {
        bytes += channel->bytesProgrammed();
    }
    return bytes;
}

Time
FlashPath::lastActivity() const
{
    Time last = 0;
    for (const Channel *channel : channels) {
        last = std::max(last, channel->lastActivity());
    }
    return last;
}

bool
FlashPath::quiet() const
{
    return std::all_of(channels.begin(), channels.end(),
                       [](const Channel *one) { return one->quiet(); });
}

std::string
FlashPath::describe() const
{
    std::string text;
    for (size_t i = 0; i < channels.size(); ++i) {
        if (const size_t held = channels[i]->outstanding()) {
            text += format("; channel %zu holds %zu transactions", i, held);
        }
    }
    return text;
}

void
FlashPath::enqueue(FlashOp &op)
{
    Channel *channel = channels[op.channel];
    channel->enqueue(op);
    if (watched) {
        note(op);
    }
    if (channel->needsDispatch()) {
        stirred.push_back(channel);
    }
}

void
FlashPath::note(const FlashOp &op)
{
    if (observer) {
        observer->enqueued(op);
    }
    if (op.kind == Transaction::Kind::Program ||
        op.kind == Transaction::Kind::Copyback) {
        for (DataOwners *each : owners) {
            each->charge(op);
        }
        ++programsSent;
    }
    erasesSent += op.kind == Transaction::Kind::Erase;
    if (!loads.empty()) {
        ++loadAt(op);
    }
}

void
FlashPath::dispatch()
{
    for (Channel *channel : stirred) {
        channel->dispatch();
    }
    stirred.clear();
}

void
FlashPath::finished(Transaction &transaction)
{
    const auto &op = static_cast<FlashOp &>(transaction);
    if (observer) {
        observer->finished(op);
    }
    if (!loads.empty()) {
        --loadAt(op);
    }
    sink->finished(transaction);
}

Die &
FlashPath::die(uint32_t index) const
{
    const uint32_t perChannel = channels.front()->dieCount();
    return channels[index / perChannel]->die(index % perChannel);
}

} // namespace gemflash
