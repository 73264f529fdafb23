#include "gemflash/drive/drive.hh"

#include "gemflash/drive/memory_check.hh"

namespace gemflash
{

Drive::Drive(const SettingTexts &texts, const StartOptions &options)
    : _ssd(texts)
{
    const DieSettings die(texts);
    const ChannelSettings channel(texts);
    const auto plan = _ssd.plan(channel, die, options);
    // This comes first, as the dies take memory too.
    checkMemoryToStart(*plan, options);
    for (uint32_t i = 0; i < plan->geometry.channels; ++i) {
        _ssd.attach(i, channels.emplace_back(channel));
        for (uint32_t j = 0; j < plan->geometry.diesPerChannel; ++j) {
            channels.back().attach(j, dies.emplace_back(die));
        }
    }
    _ssd.start(queue, options);
}

Readings
Drive::facts(const SettingTexts &texts, const StartOptions &options)
{
    const DieSettings die(texts);
    const Channel channel{ChannelSettings(texts)};
    Ssd ssd(texts);
    return ssd.facts(*ssd.plan(channel.settings(), die, options),
                     channel.settings(), die, "");
}

std::vector<std::string>
Drive::unusedSettings(const SettingTexts &texts, const StartOptions &options)
{
    return Ssd(texts)
        .plan(ChannelSettings(texts), DieSettings(texts), options)
        ->unusedSettings;
}

void
Drive::traceBusTo(const std::string &file)
{
    BusTrace &opened = trace.emplace(file);
    for (Channel &channel : channels) {
        channel.traceTo(opened);
    }
}

const Recorder &
Drive::record(const std::string &busFile, Time start, Time end)
{
    recorder.emplace(_ssd.flash(), trace ? "" : busFile, start, end);
    _ssd.flash().showTo(*recorder);
    return *recorder;
}

void
Drive::finish(Ssd::Ending ending)
{
    _ssd.finish(queue, ending);
    flushFiles();
}

void
Drive::flushFiles()
{
    if (trace) {
        trace->flush();
    }
    if (recorder) {
        recorder->finish();
    }
}

} // namespace gemflash
