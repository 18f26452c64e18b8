/* SPDX-License-Identifier: LGPL-2.1-or-later */

/* Fills its slots from the first to the last, and starts over when it is empty. */
class ValaBuffer : Object, Gcogen.Buffer {
  uint n_slots;
  uint8* memory;
  size_t element_size;
  size_t start;
  size_t end;

  public uint capacity {
    get { return n_slots; }
    construct { n_slots = value > 0 ? value : 64; }
  }

  ~ValaBuffer () {
    free (memory);
  }

  public bool prepare (Gcogen.ElementType type) throws Error {
    void* fresh = Gcogen.Buffer.allocate (type, n_slots);

    free (memory);
    memory = fresh;
    element_size = type.size;
    return true;
  }

  public size_t get_size () {
    return end - start;
  }

  public size_t lend_write (size_t n_written, size_t n_read, out void* slots) {
    end += n_written;
    start += n_read;
    if (start == end)
      start = end = 0;
    slots = memory + end * element_size;
    return n_slots - end;
  }

  public size_t lend_read (size_t n_written, size_t n_read, out void* elements) {
    end += n_written;
    start += n_read;
    elements = memory + start * element_size;
    return end - start;
  }
}

public uint gcogen_module_get_abi_version () {
  return Gcogen.PLUGIN_ABI_VERSION;
}

public Gcogen.PluginKind gcogen_module_describe (out unowned string name,
                                                 out unowned string description) {
  name = "vala-buffer";
  description = "A buffer written in Vala";
  return BUFFER;
}

public Type gcogen_module_register_type () {
  return typeof (ValaBuffer);
}
