#include "code/moved_text.h"

#include "code/disassembly.h"

/* Where reading the instructions must begin so as to reach `address`. Fails outside the code. */
static bool find_beginning(const struct image *image, uint64_t address, uint64_t *beginning)
{
    const struct symbol *function = symbol_table_find(&image->symbols.functions, address);
    GElf_Shdr header;
    *beginning = function ? function->start : 0;
    for (Elf_Scn *section = NULL;
         !function && image->rank < RANK_SYMBOLS && (section = elf_nextscn(image->files.code->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_flags & SHF_EXECINSTR &&
            address - header.sh_addr < header.sh_size)
            *beginning = header.sh_addr;
    return *beginning;
}

/* Reads on from `*reached`, which is an instruction's start no higher than the address asked about before. */
static bool starts_instruction(const struct image *image, uint64_t address, uint64_t *reached)
{
    const struct elf_file *file = image->files.code;
    uint64_t beginning;
    if (!find_beginning(image, address, &beginning))
        return false;
    *reached = MAX(*reached, beginning);
    for (struct span bytes = bytes_at(file, *reached); *reached < address && bytes.length;) {
        size_t length = instruction_length(file->header.e_machine, bytes);
        length = MIN(length, bytes.length);
        bytes = (struct span){bytes.text + length, bytes.length - length};
        *reached += length;
    }
    return *reached == address;
}

/*
 * A call chain may hold numbers that are no addresses, so return addresses count only where there is nothing
 * else. About one byte in four starts an instruction of x86 by chance, and on other machines every address
 * that could be one.
 */
static bool fits_library(const struct resolution *resolution)
{
    enum { FEWEST_ADDRESSES = 6 };
    const struct image *image = &resolution->image;
    if (!image->files.code ||
        (image->files.code->header.e_machine != EM_X86_64 && image->files.code->header.e_machine != EM_386) ||
        !can_disassemble(image->files.code->header.e_machine))
        return false;
    bool only_returns = true;
    vec_each (code, &resolution->code)
        only_returns &= code->is_return;
    AUTO_VEC VEC(uint64_t) addresses = {0};
    vec_each (code, &resolution->code) {
        uint64_t address;
        if (code->is_return == only_returns)
            vec_push(&addresses, image_address(image, code->offset, &address) ? address : 0);
    }
    vec_sort(&addresses, rising_numbers);
    uint64_t reached = 0;
    vec_each (address, &addresses)
        if (!starts_instruction(image, *address, &reached))
            return false;
    return addresses.count >= FEWEST_ADDRESSES;
}

static bool names_any(const struct image *list, const struct resolution *resolution)
{
    vec_each (code, &resolution->code)
        if (symbol_table_find(&list->symbols.functions, code->offset - code->is_return + list->shift) ||
            symbol_table_find(&list->reused, code->offset - code->is_return + list->shift))
            return true;
    return false;
}

void verify_moved_text(struct resolution *resolution, const struct finder *finder)
{
    struct image list = {.shift = resolution->identity.load_address};
    open_from_jit_lists(&list, finder, &resolution->identity);
    resolution->is_generated = names_any(&list, resolution) || !fits_library(resolution);
    if (!resolution->is_generated) {
        image_close(&list);
        return;
    }
    if (!list.rank && !resolution->image.files.code)
        list.files.problem = "it lies where a library lay, which was not found; supply that if it moves its "
                             "code, or else have the runtime write a list of functions";
    image_close(&resolution->image);
    resolution->image = list;
}
