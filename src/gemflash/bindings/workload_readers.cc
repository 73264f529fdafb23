#include "gemflash/bindings/module.hh"
#include "gemflash/workload/blktrace_parser.hh"
#include "gemflash/workload/fitter.hh"
#include "gemflash/workload/text_parser.hh"
#include "gemflash/workload/trace_totals.hh"

namespace gemflash
{
namespace
{

/** The keys are the names of LineLayout's members; enums go by number. */
LineLayout
layoutOf(const std::map<std::string, uint32_t> &numbers, std::string header)
{
    const auto get = [&numbers](const char *key) {
        const auto found = numbers.find(key);
        return found == numbers.end() ? NoIndex : found->second;
    };
    LineLayout layout;
    layout.grammar = LineLayout::Grammar(numbers.at("grammar"));
    layout.separator = char(numbers.at("separator"));
    layout.linesBefore = numbers.at("linesBefore");
    layout.header = std::move(header);
    layout.lead = numbers.at("lead");
    layout.time = get("time");
    layout.op = get("op");
    layout.offset = get("offset");
    layout.size = get("size");
    layout.device = get("device");
    layout.host = get("host");
    layout.fua = get("fua");
    layout.handle = get("handle");
    layout.flush = get("flush");
    layout.stage = get("stage");
    layout.flushDevice = get("flushDevice");
    layout.groupMark = char(numbers.at("groupMark"));
    layout.opMayBeBlank = numbers.at("opMayBeBlank");
    layout.name = get("name");
    layout.leastFields = numbers.at("leastFields");
    layout.mostFields = get("mostFields");
    layout.flag = LineLayout::Flag(numbers.at("flag"));
    layout.timeExponent = uint8_t(numbers.at("timeExponent"));
    layout.offsetUnit = numbers.at("offsetUnit");
    layout.sizeUnit = numbers.at("sizeUnit");
    layout.skipBadLines = numbers.at("skipBadLines");
    return layout;
}

template <class Texts>
py::list
bytesOf(const Texts &texts, size_t from = 0)
{
    py::list all;
    for (size_t index = from; index < texts.size(); ++index) {
        all.append(py::bytes(texts[index]));
    }
    return all;
}

/** The records, `afresh`, the action, and the devices beyond `known`. */
py::tuple
take(RecordCollector &collector, size_t known)
{
    py::tuple taken = py::make_tuple(
        py::bytes(reinterpret_cast<const char *>(collector.records.data()),
                  collector.records.size() * sizeof(Record)),
        collector.afresh, int(collector.action),
        bytesOf(collector.devices, known));
    collector.records.clear();
    collector.afresh = false;
    return taken;
}

py::object
integer(Wide value)
{
    return py::int_(uint64_t(value >> 64)) << py::int_(64) |
           py::int_(uint64_t(value));
}

py::dict
describe(const TraceTotals &totals)
{
    py::list bytes;
    for (const Wide sum : totals.bytes) {
        bytes.append(integer(sum));
    }
    py::list devices;
    for (const TraceTotals::Device &device : totals.devices) {
        devices.append(py::make_tuple(device.requests, device.end));
    }
    py::dict all;
    all["counts"] = totals.counts;
    all["bytes"] = bytes;
    all["lengths"] = totals.lengths.counts();
    all["devices"] = devices;
    const std::pair<const char *, Wide> figures[] = {
        {"end_address", totals.endAddress},
        {"sequential", totals.sequential},
        {"unaligned", totals.unaligned},
        {"zero_length", totals.zeroLength},
        {"fua", totals.fua},
        {"placed", totals.placed},
        {"first", totals.first},
        {"last", totals.last},
        {"longest_gap", totals.longestGap},
        {"longest_step_back", totals.longestStepBack},
        {"out_of_order", totals.outOfOrder},
        {"simultaneous", totals.simultaneous}};
    for (const auto &[name, value] : figures) {
        all[name] = integer(value);
    }
    return all;
}

/** The records in an array of bytes, which must outlive this. */
struct RecordsIn
{
    explicit RecordsIn(const py::buffer &buffer)
        : array(buffer.request()),
          first(static_cast<const Record *>(array.ptr)),
          count(size_t(array.size * array.itemsize) / sizeof(Record))
    {}

    py::buffer_info array;
    const Record *first;
    size_t count;
};

void
addRecords(TraceTotals &totals, const py::buffer &buffer, bool opensFile)
{
    const RecordsIn records(buffer);
    totals.add(records.first, records.count, opensFile);
}

/** The commands' bytes, or None if the replay would be too long. */
py::object
fitRecords(Fitter &fitter, const py::buffer &buffer, double firstGap)
{
    const RecordsIn records(buffer);
    const py::bytes commands(nullptr, records.count * sizeof(TimedCommand));
    auto *into =
        reinterpret_cast<TimedCommand *>(PyBytes_AsString(commands.ptr()));
    return fitter.fit(records.first, records.count, firstGap, into)
               ? py::object(commands)
               : py::none();
}

void
bindReaders(py::module_ &module)
{
    module.attr("LONGEST_LINE") = TextParser::LongestLine;
    module.def("split_fields", [](std::string_view line, char separator) {
        Fields fields;
        splitFields(line, separator, fields);
        return bytesOf(fields);
    });
    module.def("opens_comment", opensComment);
    module.def("is_operation", [](std::string_view text) {
        Operation operation;
        return readOperation(text, operation);
    });
    module.def("is_event_name", isEventName);
    module.def("is_counted_event", [](std::string_view text) {
        const Action action = actionNamed(text);
        return action != Action::None && action != Action::Requeued;
    });
    module.def("op_of_scsi_code",
               [](uint8_t code) { return int(opOfScsiCode(code)); });
    module.def("in_order", [](const py::buffer &buffer) {
        const RecordsIn records(buffer);
        return inOrder(records.first, records.count);
    });
    py::class_<Fitter>(module, "Fitter")
        .def(py::init([](uint64_t capacity, std::vector<uint64_t> starts,
                         double speed, double longestGap,
                         double longestReplay) {
            return Fitter(capacity, std::move(starts),
                          {speed, longestGap, longestReplay});
        }))
        .def("fit", fitRecords)
        .def_readwrite("tenants", &Fitter::tenants)
        .def_readonly("wrapped", &Fitter::wrapped);
    py::class_<TraceTotals>(module, "TraceTotals")
        .def(py::init<>())
        .def("add", addRecords)
        .def("describe", describe);
    py::class_<RecordCollector>(module, "Collector")
        .def(py::init([](uint8_t action) {
            RecordCollector collector;
            if (action) {
                collector.insistOn(Action(action));
            }
            return collector;
        }))
        .def("rewind_for_requeues", &RecordCollector::rewindForRequeues)
        .def("take", take);
    py::class_<TextParser>(module, "TextParser")
        .def(py::init([](RecordCollector &into,
                         const std::map<std::string, uint32_t> &numbers,
                         const std::string &header) {
                 return TextParser(layoutOf(numbers, header), into);
             }),
             py::keep_alive<1, 2>())
        .def("feed", &TextParser::feed)
        .def_property_readonly("waits", &TextParser::waits)
        .def_property_readonly("lost", &TextParser::lost)
        .def("damage", [](const TextParser &parser) {
            return py::make_tuple(parser.badLines, parser.badNumber,
                                  parser.problem, py::bytes(parser.badText));
        });
    py::class_<BlktraceParser>(module, "BlktraceParser")
        .def(py::init<bool, RecordCollector &>(), py::keep_alive<1, 3>())
        .def("feed", &BlktraceParser::feed)
        .def("damage", [](const BlktraceParser &parser) {
            return py::make_tuple(parser.badRecords, parser.badPosition,
                                  parser.problem, py::none());
        });
}

const bool Added = addBindings(bindReaders);

} // namespace
} // namespace gemflash
