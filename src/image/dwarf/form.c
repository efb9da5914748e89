#include "image/dwarf/form.h"

uint8_t form_size(uint16_t form, struct encoding encoding)
{
	switch (form) {
	case DW_FORM_flag_present:
	case DW_FORM_implicit_const:
		return 0;
	case DW_FORM_data1:
	case DW_FORM_ref1:
	case DW_FORM_flag:
	case DW_FORM_strx1:
	case DW_FORM_addrx1:
		return 1;
	case DW_FORM_data2:
	case DW_FORM_ref2:
	case DW_FORM_strx2:
	case DW_FORM_addrx2:
		return 2;
	case DW_FORM_strx3:
	case DW_FORM_addrx3:
		return 3;
	case DW_FORM_data4:
	case DW_FORM_ref4:
	case DW_FORM_ref_sup4:
	case DW_FORM_strx4:
	case DW_FORM_addrx4:
		return 4;
	case DW_FORM_data8:
	case DW_FORM_ref8:
	case DW_FORM_ref_sup8:
	case DW_FORM_ref_sig8:
		return 8;
	case DW_FORM_data16:
		return 16;
	case DW_FORM_addr:
		return encoding.address_size;
	case DW_FORM_ref_addr:
		return encoding.version == 2 ? encoding.address_size
					     : encoding_offset_size(encoding);
	case DW_FORM_strp:
	case DW_FORM_strp_sup:
	case DW_FORM_line_strp:
	case DW_FORM_sec_offset:
	case DW_FORM_GNU_ref_alt:
	case DW_FORM_GNU_strp_alt:
		return encoding_offset_size(encoding);
	default:
		return FORM_SIZE_VARIES;
	}
}

struct form_value form_read_varying(struct cursor *c, uint16_t form, struct encoding encoding)
{
	struct form_value value = { .form = form };

	switch (form) {
	case DW_FORM_string:
		value.text = cursor_string(c);
		break;
	case DW_FORM_sdata:
		value.number = (uint64_t)cursor_sleb(c);
		break;
	case DW_FORM_udata:
	case DW_FORM_ref_udata:
	case DW_FORM_strx:
	case DW_FORM_addrx:
	case DW_FORM_loclistx:
	case DW_FORM_rnglistx:
	case DW_FORM_GNU_addr_index:
	case DW_FORM_GNU_str_index:
		value.number = cursor_uleb(c);
		break;
	case FORM_LLVM_ADDRX_OFFSET:
		value.number = cursor_uleb(c) << 32;
		value.number |= cursor_u32(c);
		break;
	case DW_FORM_block1:
		cursor_skip(c, cursor_u8(c));
		break;
	case DW_FORM_block2:
		cursor_skip(c, cursor_u16(c));
		break;
	case DW_FORM_block4:
		cursor_skip(c, cursor_u32(c));
		break;
	case DW_FORM_block:
	case DW_FORM_exprloc:
		cursor_skip(c, cursor_uleb(c));
		break;
	case DW_FORM_indirect:
		while (form == DW_FORM_indirect)
			form = (uint16_t)cursor_uleb(c);
		return form_read(c, form, form_size(form, encoding), encoding);
	default:
		cursor_fail(c);
	}
	return value;
}

struct cursor form_read_contribution(struct cursor *c, bool *is_64)
{
	uint64_t length = cursor_u32(c);

	*is_64 = length == DWARF3_LENGTH_64_BIT;
	return cursor_split(c, *is_64 ? cursor_u64(c) : length);
}
