#include "gemflash/gem5/parts/window.hh"

namespace gem5::flash
{

Window::Window(gemflash::Ssd &behind, const gemflash::EventQueue &events,
               std::string cycles)
    : BlockRelay(behind), ssd(behind), clock(events),
      cyclesFile(std::move(cycles))
{}

void
Window::submit(const gemflash::BlockCommand &command,
               gemflash::BlockClient &client, uint64_t cookie)
{
    if (asked && !recorder) {
        origin = clock.now();
        recorder.emplace(ssd.flash(), cyclesFile, origin + asked->first,
                         origin + asked->second);
        ssd.flash().showTo(*recorder);
    }
    senders[++lastCookie] = {&client, cookie};
    drive.submit(command, *this, lastCookie);
}

void
Window::completed(const gemflash::Completion &completion)
{
    const gemflash::BlockCommand &command = completion.command;
    if (recorder && completion.submitted < recorder->end &&
        completion.completed > recorder->start) {
        requests.emplace_back(completion.submitted, completion.completed,
                              gemflash::nameOf(command.asked()),
                              command.first.value * gemflash::SectorBytes,
                              command.sectors * gemflash::SectorBytes,
                              command.issuer.tenant);
    }
    const auto [client, cookie] = senders.extract(completion.cookie).mapped();
    gemflash::Completion theirs = completion;
    theirs.cookie = cookie;
    client->completed(theirs);
}

Window::Recorded
Window::close()
{
    if (!recorder) {
        return {};
    }
    recorder->finish();
    return {origin,           recorder->start,
            recorder->end,    recorder->leftOut,
            recorder->rows(), requests};
}

} // namespace gem5::flash
