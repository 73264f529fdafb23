#pragma once

#include <pybind11/pybind11.h>

#include "gemflash/ftl/victim_policy.hh"

namespace gemflash
{

/**
 * Hands each choice to Python, in either host, as a list of tuples. It calls a
 * plain function, or the Adapter of extension/python_policy.py, which also has
 * statistics and state, and returns an error as text.
 */
class [[gnu::visibility("hidden")]] PythonVictimPolicy : public VictimPolicy
{
  public:
    explicit PythonVictimPolicy(pybind11::object function)
        : chooser(std::move(function)),
          adapted(pybind11::hasattr(chooser, "take_counts"))
    {
        for (const auto &[name, meaning] :
             adapted ? pybind11::dict(chooser.attr("meanings"))
                     : pybind11::dict()) {
            counters.emplace_back(
                &stats, name.cast<std::string>().c_str(),
                meanings.emplace_back(meaning.cast<std::string>()).c_str());
        }
    }

    size_t choose(const Candidates &candidates) override
    {
        const pybind11::gil_scoped_acquire held;
        pybind11::list all;
        for (size_t i = 0; i < candidates.size(); ++i) {
            const Candidate one = candidates[i];
            all.append(pybind11::make_tuple(one.valid, one.capacity,
                                            one.erases, one.age));
        }
        const auto chosen = checked(chooser(all)).cast<size_t>();
        if (!counters.empty()) {
            const pybind11::list counts = chooser.attr("take_counts")();
            for (size_t i = 0; i < counters.size(); ++i) {
                counters[i] += counts[i].cast<uint64_t>();
            }
        }
        return chosen;
    }

    void visit(Archive & archive) override
    {
        if (!adapted) {
            return;
        }
        const pybind11::gil_scoped_acquire held;
        std::string state;
        if (!archive.loading()) {
            state = checked(chooser.attr("save")()).cast<std::string>();
        }
        archive(state);
        if (archive.loading()) {
            checked(chooser.attr("load")(pybind11::bytes(state)));
        }
    }

  private:
    static pybind11::object checked(pybind11::object answer)
    {
        if (pybind11::isinstance<pybind11::str>(answer)) {
            throw RunError(answer.cast<std::string>());
        }
        return answer;
    }

    pybind11::object chooser;
    bool adapted;
    std::deque<std::string> meanings;
    std::deque<Counter> counters;
};

} // namespace gemflash
