#include "sandbox/courier.h"

#include <string.h>
#include <utlist.h>
#include <zlib.h>

enum { GZIP_WINDOW_BITS = 16 + MAX_WBITS, GZIP_MEMORY_LEVEL = 8 };

struct delivery {
    uv_timer_t timer;
    struct courier *courier;
    struct http_request *request;
    struct parcel parcel;
    struct delivery *prev, *next;
};

static void gzip(struct buf *body) {
    z_stream stream = {.next_in = (Bytef *)body->data, .avail_in = (uInt)body->length};
    mem_require(deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                             Z_DEFAULT_STRATEGY) == Z_OK);
    stream.avail_out = (uInt)deflateBound(&stream, stream.avail_in);
    FREED Bytef *zipped = mem_alloc(stream.avail_out);
    stream.next_out = zipped;
    mem_require(deflate(&stream, Z_FINISH) == Z_STREAM_END);
    buf_truncate(body, 0);
    buf_add(body, zipped, stream.total_out);
    deflateEnd(&stream);
}

static void send_half(struct http_request *request, const struct http_response *response) {
    SCOPED(buf) wire = {0};
    buf_printf(&wire, "HTTP/1.1 %d OK\r\nContent-Type: %s\r\nContent-Length: %zu\r\n%s\r\n",
               response->status, response->content_type, response->body_length, response->headers);
    buf_add(&wire, response->body, response->body_length / 2);
    http_abandon(request, wire.data, wire.length);
}

static void hand_over(struct http_request *request, struct parcel *parcel) {
    SCOPED(buf) body = parcel->body;
    if (parcel->mishap == MISHAP_RESET || parcel->mishap == MISHAP_HANG) {
        http_abandon(request, NULL, 0);
        return;
    }
    const char *accepted = http_header(request, "Accept-Encoding");
    bool zipped = accepted && strcasestr(accepted, "gzip");
    if (zipped)
        gzip(&body);
    struct http_response response = {
        .status = parcel->status,
        .content_type = parcel->content_type,
        .headers = zipped ? "Content-Encoding: gzip\r\n" : "",
        .body = body.data,
        .body_length = body.length,
    };
    if (parcel->mishap == MISHAP_CUT)
        send_half(request, &response);
    else
        http_respond(request, &response);
}

static void on_closed(uv_handle_t *timer) {
    free(timer->data);
}

static void on_due(uv_timer_t *timer) {
    struct delivery *delivery = timer->data;
    DL_DELETE(delivery->courier->delayed, delivery);
    delivery->courier->in_flight -= delivery->parcel.mishap != MISHAP_HANG;
    hand_over(delivery->request, &delivery->parcel);
    uv_close((uv_handle_t *)timer, on_closed);
}

void courier_send(struct courier *courier, struct http_request *request, struct parcel *parcel) {
    if (parcel->delay_ms == 0) {
        hand_over(request, parcel);
        return;
    }
    struct delivery *delivery = mem_alloc(sizeof *delivery);
    *delivery = (struct delivery){.courier = courier, .request = request, .parcel = *parcel};
    DL_APPEND(courier->delayed, delivery);
    courier->in_flight += parcel->mishap != MISHAP_HANG;
    uv_timer_init(courier->loop, &delivery->timer);
    delivery->timer.data = delivery;
    uv_timer_start(&delivery->timer, on_due, (uint64_t)parcel->delay_ms, 0);
}

void courier_flush(struct courier *courier) {
    while (courier->delayed)
        on_due(&courier->delayed->timer);
}
