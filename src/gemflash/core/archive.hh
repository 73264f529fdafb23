#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace gemflash
{

/** Saves or loads state. A component lists its state once, in visit(). */
class Archive
{
  public:
    virtual ~Archive() = default;
    virtual bool loading() const = 0;
    virtual void bytes(void *data, size_t size) = 0;

    template <class... Fields> void operator()(Fields &...fields)
    {
        (field(fields), ...);
    }

  private:
    template <class Value> void field(Value &value)
    {
        if constexpr (std::is_trivially_copyable_v<Value>) {
            bytes(&value, sizeof value);
        } else {
            value.visit(*this);
        }
    }

    template <class Value> void field(std::vector<Value> &values)
    {
        resize(values);
        if constexpr (std::is_trivially_copyable_v<Value>) {
            bytes(values.data(), values.size() * sizeof(Value));
        } else {
            for (Value &value : values) {
                field(value);
            }
        }
    }

    void field(std::string &text)
    {
        resize(text);
        bytes(text.data(), text.size());
    }

    template <class Sequence> void resize(Sequence &sequence)
    {
        uint64_t size = sequence.size();
        field(size);
        sequence.resize(size);
    }
};

} // namespace gemflash
