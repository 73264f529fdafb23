#include "gemflash/bindings/module.hh"
#include "gemflash/workload/blktrace_parser.hh"
#include "gemflash/workload/text_parser.hh"

namespace gemflash
{
namespace
{

/** The keys are the names of Layout's members; enums go by number. */
Layout
layoutOf(const std::map<std::string, uint32_t> &numbers, std::string header)
{
    const auto get = [&numbers](const char *key) {
        const auto found = numbers.find(key);
        return found == numbers.end() ? NoIndex : found->second;
    };
    Layout layout;
    layout.grammar = Layout::Grammar(numbers.at("grammar"));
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
    layout.name = get("name");
    layout.leastFields = numbers.at("leastFields");
    layout.mostFields = get("mostFields");
    layout.flag = Layout::Flag(numbers.at("flag"));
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
take(Collector &collector, size_t known)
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

void
bind(py::module_ &module)
{
    module.attr("LONGEST_LINE") = TextParser::LongestLine;
    module.def("split_fields", [](std::string_view line, char separator) {
        Fields fields;
        splitFields(line, separator, fields);
        return bytesOf(fields);
    });
    module.def("is_operation", [](std::string_view text) {
        return readOperation(text).has_value();
    });
    py::class_<Collector>(module, "Collector")
        .def(py::init([](uint8_t action) {
            Collector collector;
            if (action) {
                collector.insistOn(Action(action));
            }
            return collector;
        }))
        .def("take", take);
    py::class_<TextParser>(module, "TextParser")
        .def(py::init([](Collector &into,
                         const std::map<std::string, uint32_t> &numbers,
                         const std::string &header) {
                 return TextParser(layoutOf(numbers, header), into);
             }),
             py::keep_alive<1, 2>())
        .def("feed", &TextParser::feed)
        .def_readonly("waits", &TextParser::waits)
        .def("damage", [](const TextParser &parser) {
            return py::make_tuple(parser.badLines, parser.badNumber,
                                  parser.problem, py::bytes(parser.badText));
        });
    py::class_<BlktraceParser>(module, "BlktraceParser")
        .def(py::init<bool, Collector &>(), py::keep_alive<1, 3>())
        .def("feed", &BlktraceParser::feed)
        .def("damage", [](const BlktraceParser &parser) {
            return py::make_tuple(parser.badRecords, parser.badPosition,
                                  parser.problem, py::none());
        });
}

const bool Added = addBindings(bind);

} // namespace
} // namespace gemflash
