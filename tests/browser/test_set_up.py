from playwright.sync_api import expect


def test_the_set_up_link_is_dead_once_used(new_page, product):
    page = new_page(signed_in=False)
    assert page.goto(product.set_up_link).status == 404
    expect(page.get_by_text("was already used")).to_be_visible()
